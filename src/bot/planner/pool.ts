import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import pLimit from "p-limit";
import { assetPath } from "../../io/assets.ts";
import { describeError } from "../core/http.ts";
import { serviceSecrets } from "../settings/settings.ts";
import { makePlannerFolder, removeAbandonedFolders, removeFolder } from "./machine.ts";
import type { HidingRequest, PlannerReply, PlanRequest, PlanResult } from "./process.ts";

export interface Planner {
  /** Rejects only when the signal aborts. */
  run(request: PlanRequest, signal: AbortSignal): Promise<PlanResult>;
  /** Resolves with nothing where that fails. */
  hideSecrets(request: HidingRequest): Promise<string[] | undefined>;
  close(): void;
}

const RECYCLE_BYTES = 400 * 2 ** 20;
const GRACE_MS = 3000;
const IDLE_MS = 60_000;

/** Git and the plans run in processes of their own, so that none can delay a webhook's answer or end the service. */
export async function plannerPool(concurrency: number, timeoutSeconds: number): Promise<Planner> {
  const limit = pLimit(concurrency);
  await removeAbandonedFolders();
  // One is always kept warm.
  const idle: ChildProcess[] = await start().then(
    (child) => [child],
    () => [],
  );
  const shrink = setTimeout(() => idle.splice(1).forEach(stop), IDLE_MS).unref();

  async function run(request: PlanRequest | HidingRequest, signal: AbortSignal): Promise<PlannerReply["outcome"]> {
    signal.throwIfAborted();
    let child = idle.pop();
    try {
      while (!child?.connected) child = idle.pop() ?? (await start());
    } catch (error) {
      return { result: "machine-fault", error: describeError(error) };
    }
    const { outcome, memoryBytes } = await ask(child, request, signal, timeoutSeconds);
    // After a fault, its temporary folder may be gone, or hold what could not be removed.
    if (memoryBytes > RECYCLE_BYTES || outcome.result === "machine-fault") stop(child);
    else idle.push(child);
    shrink.refresh();
    signal.throwIfAborted();
    return outcome;
  }

  return {
    async run(request, signal) {
      const outcome = await limit(run, request, signal);
      return outcome.result === "hidden" ? { result: "crashed", error: "the planner gave no plan" } : outcome;
    },
    async hideSecrets(request) {
      const outcome = await limit(run, request, new AbortController().signal);
      return outcome.result === "hidden" ? outcome.texts : undefined;
    },
    close: () => idle.splice(0).forEach(stop),
  };
}

async function start(): Promise<ChildProcess> {
  const inherited = Object.entries(process.env).filter(([name]) => !serviceSecrets.includes(name));
  const folder = await makePlannerFolder();
  const child = fork(assetPath("dist", "planner.js"), {
    env: { ...Object.fromEntries(inherited), TMPDIR: folder },
    execArgv: [...process.execArgv, "--enable-source-maps"],
    serialization: "advanced",
  });
  child.once("exit", () => removeFolder(folder));
  // `ask` handles the errors of a busy process. One from an idle process must not end the service.
  await once(
    child.on("error", () => {}),
    "spawn",
  );
  return child;
}

function stop(child: ChildProcess): void {
  if (child.connected) child.disconnect();
  setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
}

function ask(
  child: ChildProcess,
  request: PlanRequest | HidingRequest,
  signal: AbortSignal,
  seconds: number,
): Promise<PlannerReply> {
  return new Promise((resolve) => {
    const finish = (answer: PlannerReply): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      child.off("message", finish).off("exit", crash).off("error", crash);
      resolve(answer);
    };
    // A process that has not answered is never used again.
    const giveUp = (outcome: PlanResult): void => finish({ outcome, memoryBytes: Number.POSITIVE_INFINITY });
    const crash = (cause: unknown, by?: string | null): void =>
      giveUp({ result: "crashed", error: `the planning process ended: ${by ?? cause}` });
    const abort = (): void => crash("superseded");
    const timer = setTimeout(giveUp, seconds * 1000, { result: "timeout" });
    signal.addEventListener("abort", abort);
    child.on("message", finish).on("exit", crash).on("error", crash).send(request);
  });
}
