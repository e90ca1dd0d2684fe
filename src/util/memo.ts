import { getOrCreate } from "./group.ts";

/** Does each piece of work once. */
export class Memo<T> {
  readonly #known = new Map<string, T>();

  get(key: string, compute: () => T): T {
    return getOrCreate(this.#known, key, compute);
  }
}
