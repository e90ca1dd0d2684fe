import { once } from "node:events";
import { type Duties, startService } from "../bot/service.ts";

/** `serve` and `worker`: they run until a signal, then drain. */
export async function runService(duties: Duties): Promise<void> {
  const signalled = Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
  const stop = await startService(process.env, duties);
  await signalled;
  await stop();
  // A job that outlasted the drain must not keep the process alive.
  process.exit(0);
}
