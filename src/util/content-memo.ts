import { getOrCreate } from "./group.ts";

/**
 * What was worked out from some content, for the loads that meet the same content again. `id` must name all that the
 * result depends on, as a blob's id does, and each `kind` has one type of result. Callers share a result, so none may
 * change it.
 */
export class ContentMemo {
  #recent = new Map<string, Map<string, unknown>>();
  #earlier = new Map<string, Map<string, unknown>>();

  get<T>(kind: string, id: string, compute: () => T): T {
    const known = this.#find<T>(kind, id);
    return known ? known.value : this.#keep(kind, id, compute());
  }

  /** It keeps only what succeeds, since a read that failed may succeed in the next load. `holds` checks what `id` cannot name. */
  async read<T>(kind: string, id: string, compute: () => Promise<T>, holds = (_: T) => true): Promise<T> {
    const known = this.#find<T>(kind, id);
    return known && holds(known.value) ? known.value : this.#keep(kind, id, await compute());
  }

  /** Forgets what nobody has asked for since the last call. */
  forgetUnused(): void {
    this.#earlier = this.#recent;
    this.#recent = new Map();
  }

  #find<T>(kind: string, id: string): { value: T } | undefined {
    const holder = [this.#recent, this.#earlier].find((one) => one.get(kind)?.has(id));
    return holder && { value: this.#keep(kind, id, holder.get(kind)?.get(id) as T) };
  }

  #keep<T>(kind: string, id: string, value: T): T {
    getOrCreate(this.#recent, kind, () => new Map()).set(id, value);
    return value;
  }
}
