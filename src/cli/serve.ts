import { type ServiceRoles, startService } from "../bot/service.ts";

/** `serve` and `worker`: they run until a signal, then drain. */
export async function runService(roles: ServiceRoles): Promise<void> {
  // Not `once`: the lock library ends the process on a signal that it finds nobody else listening for.
  const signalled = new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  const stop = await startService(process.env, roles);
  await signalled;
  await stop();
  // A job that outlasted the drain must not keep the process alive.
  process.exit(0);
}
