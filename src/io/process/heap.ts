import { setFlagsFromString } from "node:v8";

/**
 * With memory to spare, V8 lets garbage grow to three times what is in use. This keeps it to half, for the whole
 * process, so only an entry point calls it.
 */
export function limitGarbage(): void {
  setFlagsFromString("--heap-growing-percent=50");
}
