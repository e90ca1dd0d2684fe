import { type ChildProcess, fork } from "node:child_process";
import pLimit from "p-limit";
import { serviceSecrets } from "../settings.ts";
import type { Answer, Assignment, Outcome } from "./planner-process.ts";

export interface Planner {
  /** Rejects only when the signal aborts. */
  run(assignment: Assignment, signal: AbortSignal): Promise<Outcome>;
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

  async function run(assignment: Assignment, signal: AbortSignal): Promise<Outcome> {
    signal.throwIfAborted();
    let child = idle.pop();
    while (!child?.connected) child = idle.pop() ?? start();
    const { outcome, memoryBytes } = await ask(child, assignment, signal, timeoutSeconds);
    if (memoryBytes > RECYCLE_BYTES) stop(child);
    else idle.push(child);
    shrink.refresh();
    signal.throwIfAborted();
    return outcome;
  }

  return { run: (assignment, signal) => limit(run, assignment, signal), close: () => idle.splice(0).forEach(stop) };
}

function start(): ChildProcess {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !serviceSecrets.includes(name)));
  const child = fork(new URL("./planner-process.js", import.meta.url), { env, serialization: "advanced" });
  // `ask` hears of the errors that matter; one from an idle process must not end the service.
  return child.on("error", () => {});
}

function stop(child: ChildProcess): void {
  if (child.connected) child.disconnect();
  setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
}

function ask(child: ChildProcess, assignment: Assignment, signal: AbortSignal, seconds: number): Promise<Answer> {
  return new Promise((resolve) => {
    const settle = (answer: Answer): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      child.off("message", settle).off("exit", crash).off("error", crash);
      resolve(answer);
    };
    // A process that has not answered is never used again.
    const giveUp = (outcome: Outcome): void => settle({ outcome, memoryBytes: Number.POSITIVE_INFINITY });
    const crash = (cause: unknown, by?: string | null): void =>
      giveUp({ result: "crashed", error: `the planning process ended: ${by ?? cause}` });
    const abort = (): void => crash("superseded");
    const timer = setTimeout(giveUp, seconds * 1000, { result: "timeout" });
    signal.addEventListener("abort", abort);
    child.on("message", settle).on("exit", crash).on("error", crash).send(assignment);
  });
}
