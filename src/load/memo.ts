/** Does each piece of work once. */
export class Memo<T> {
  readonly #known = new Map<string, T>();

  get(key: string, compute: () => T): T {
    if (!this.#known.has(key)) this.#known.set(key, compute());
    return this.#known.get(key) as T;
  }
}
