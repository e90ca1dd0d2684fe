import { setFlagsFromString } from "node:v8";

/** Below this, more collections would cost a tenth of a plan's time and save little. */
const LARGE_BYTES = 200 * 1024 * 1024;

/**
 * With memory to spare, V8 lets garbage grow to three times what is in use. Once the process is large, this keeps it
 * to half. That holds for the whole process, so only an entry point calls it.
 */
export function limitGarbage(): void {
  const timer = setInterval(() => {
    if (process.memoryUsage.rss() < LARGE_BYTES) return;
    setFlagsFromString("--heap-growing-percent=50");
    clearInterval(timer);
  }, 250).unref();
}
