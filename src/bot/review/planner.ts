import { type ChildProcess, fork } from "node:child_process";
import pLimit from "p-limit";
import { serviceSecrets } from "../settings.ts";
import type { Answer } from "./planner-process.ts";
import type { Presented } from "./present.ts";
import type { Task } from "./review.ts";

export class PlanTimeout extends Error {}

export interface Planner {
  run(task: Task, signal: AbortSignal): Promise<Presented>;
  close(): void;
}

const RECYCLE_BYTES = 400 * 2 ** 20;
const GRACE_MS = 3000;

/** Plans run in processes of their own, so that none can stall a webhook's answer or take the service down with it. */
export function plannerPool(concurrency: number, timeoutSeconds: number): Planner {
  const limit = pLimit(concurrency);
  const idle = [start()];

  async function run(task: Task, signal: AbortSignal): Promise<Presented> {
    signal.throwIfAborted();
    let child = idle.pop();
    while (!child?.connected) child = idle.pop() ?? start();
    const answer = await ask(child, task, signal, timeoutSeconds).catch((error) => {
      stop(child);
      throw error;
    });
    if (answer.memoryBytes > RECYCLE_BYTES) stop(child);
    else idle.push(child);
    if ("error" in answer) throw Object.assign(new Error("planning failed"), { trace: answer.error });
    return answer.presented;
  }

  return { run: (task, signal) => limit(run, task, signal), close: () => idle.splice(0).forEach(stop) };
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

function ask(child: ChildProcess, task: Task, signal: AbortSignal, seconds: number): Promise<Answer> {
  let release = (): void => {};
  return new Promise<Answer>((resolve, reject) => {
    const timer = setTimeout(() => reject(new PlanTimeout()), seconds * 1000);
    const abort = (): void => reject(signal.reason);
    const exit = (code: number | null, by: string | null): void =>
      reject(new Error(`the planning process ended with ${by ?? code}`));
    release = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      child.off("message", resolve).off("exit", exit).off("error", reject);
    };
    signal.addEventListener("abort", abort);
    child.on("message", resolve).on("exit", exit).on("error", reject).send(task);
  }).finally(() => release());
}
