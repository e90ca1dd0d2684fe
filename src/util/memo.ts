import { getOrCreate } from "./group.ts";

/** Does each piece of work once. */
export class Memo<T> {
  readonly #known = new Map<string, T>();

  get(key: string, compute: () => T): T {
    return getOrCreate(this.#known, key, compute);
  }
}

/** Computes the value the first time that it is asked for. */
export function once<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => {
    result ??= { value: compute() };
    return result.value;
  };
}
