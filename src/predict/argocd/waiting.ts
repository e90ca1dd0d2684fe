import type { Wait } from "../cluster/state/wait.ts";

/** A walk that can pause. It yields what it waits for, and looks again when it is resumed. */
export type Waiting<T = void> = Generator<Wait[], T>;

/** With any waits, the walk never goes on: only a person can end them. */
export function* hangOn(waits: Wait[]): Waiting {
  while (waits.length) yield waits;
}
