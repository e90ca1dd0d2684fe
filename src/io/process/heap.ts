import { setFlagsFromString } from "node:v8";

/** Fewer Applications than this make too little garbage to be worth more collections. */
const MANY = 100;

/** With memory to spare, V8 lets garbage grow to three times what is in use. This keeps it to half. */
export function limitGarbageFor(applications: number): void {
  if (applications >= MANY) setFlagsFromString("--heap-growing-percent=50");
}
