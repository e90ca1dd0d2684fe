import { setMaxListeners } from "node:events";
import type { Progress } from "../../io/progress.ts";

const CLEAR_LINE = "\r\u001b[K";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Shows one line of progress on a terminal, and lets an interrupt end the renderers before the process ends. */
export async function withProgress<T>(
  work: (hooks: { onProgress: (progress: Progress) => void; signal: AbortSignal }) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  const onProgress = ({ message, done, total }: Progress): void => {
    if (stderr.isTTY) stderr.write(`${CLEAR_LINE}${message}${total ? ` ${done}/${total}` : "…"}`);
    else if (message.startsWith("Installing")) stderr.write(`${message}…\n`);
  };
  const controller = new AbortController();
  // Every download and program that is under way listens to it.
  setMaxListeners(0, controller.signal);
  const interrupt = (signal: NodeJS.Signals): void => controller.abort(signal);
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    return await work({ onProgress, signal: controller.signal });
  } finally {
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
    for (const signal of SIGNALS) process.off(signal, interrupt);
    if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
  }
}

/** Text from a repository must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, "");
}

/** A line of progress that stays, on a terminal and in a log alike. */
export function printStep(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ""}${printable(text)}\n`);
}
