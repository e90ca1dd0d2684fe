import { type ChildProcess, fork } from "node:child_process";
import pLimit from "p-limit";
import { assetPath } from "../../io/assets.ts";
import { serviceSecrets } from "../settings/settings.ts";
import type { PlannerReply, PlanRequest, PlanResult } from "./process.ts";

export interface Planner {
  /** Rejects only when the signal aborts. */
  run(request: PlanRequest, signal: AbortSignal): Promise<PlanResult>;
  close(): void;
}

const RECYCLE_BYTES = 400 * 2 ** 20;
const GRACE_MS = 3000;
const IDLE_MS = 60_000;

/** Git and the plans run in processes of their own, so that none can delay a webhook's answer or end the service. */
export function plannerPool(concurrency: number, timeoutSeconds: number): Planner {
  const limit = pLimit(concurrency);
  // One is always kept warm.
  const idle = [start()];
  const shrink = setTimeout(() => idle.splice(1).forEach(stop), IDLE_MS).unref();

  async function run(request: PlanRequest, signal: AbortSignal): Promise<PlanResult> {
    signal.throwIfAborted();
    let child = idle.pop();
    while (!child?.connected) child = idle.pop() ?? start();
    const { outcome, memoryBytes } = await ask(child, request, signal, timeoutSeconds);
    if (memoryBytes > RECYCLE_BYTES) stop(child);
    else idle.push(child);
    shrink.refresh();
    signal.throwIfAborted();
    return outcome;
  }

  return { run: (request, signal) => limit(run, request, signal), close: () => idle.splice(0).forEach(stop) };
}

function start(): ChildProcess {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !serviceSecrets.includes(name)));
  const child = fork(assetPath("dist", "planner.js"), {
    env,
    execArgv: [...process.execArgv, "--enable-source-maps"],
    serialization: "advanced",
  });
  // `ask` handles the errors of a busy process. One from an idle process must not end the service.
  return child.on("error", () => {});
}

function stop(child: ChildProcess): void {
  if (child.connected) child.disconnect();
  setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
}

function ask(child: ChildProcess, request: PlanRequest, signal: AbortSignal, seconds: number): Promise<PlannerReply> {
  return new Promise((resolve) => {
    const settle = (answer: PlannerReply): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      child.off("message", settle).off("exit", crash).off("error", crash);
      resolve(answer);
    };
    // A process that has not answered is never used again.
    const giveUp = (outcome: PlanResult): void => settle({ outcome, memoryBytes: Number.POSITIVE_INFINITY });
    const crash = (cause: unknown, by?: string | null): void =>
      giveUp({ result: "crashed", error: `the planning process ended: ${by ?? cause}` });
    const abort = (): void => crash("superseded");
    const timer = setTimeout(giveUp, seconds * 1000, { result: "timeout" });
    signal.addEventListener("abort", abort);
    child.on("message", settle).on("exit", crash).on("error", crash).send(request);
  });
}
