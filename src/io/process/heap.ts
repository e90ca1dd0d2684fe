import { setFlagsFromString } from "node:v8";

/** From this size on, garbage may grow by this share of what is in use. In a small process that would only cost time. */
const LIMITS = [
  { megabytes: 400, percent: 15 },
  { megabytes: 200, percent: 50 },
];

/**
 * With memory to spare, V8 lets garbage grow to three times what is in use. This has it collect sooner as the process
 * grows. That holds for the whole process, so only an entry point calls it.
 */
export function limitGarbage(): void {
  const timer = setInterval(() => {
    const used = process.memoryUsage.rss() / 1024 / 1024;
    const limit = LIMITS.find(({ megabytes }) => used > megabytes);
    if (limit) setFlagsFromString(`--heap-growing-percent=${limit.percent}`);
    if (limit === LIMITS[0]) clearInterval(timer);
  }, 250).unref();
}
