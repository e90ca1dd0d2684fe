import type { Snapshot } from "../../io/git/snapshot.ts";
import { getOrCreate } from "../../util/group.ts";
import { lineageOf } from "../../util/paths.ts";

/** The paths that a change touches. */
export class Changes {
  readonly paths: readonly string[];
  readonly #under = new Map<string, string[]>();

  /** No file comes, goes or changes its type, and no link changes its target. */
  readonly onlyEdits: boolean;

  static between(base: Snapshot, head: Snapshot): Changes {
    const paths = base === head ? [] : head.changesFrom(base);
    return new Changes(
      paths,
      paths.every((path) => base.entry(path)?.type === "file" && head.entry(path)?.type === "file"),
    );
  }

  constructor(paths: readonly string[], onlyEdits = false) {
    this.onlyEdits = onlyEdits;
    this.paths = paths;
    for (const path of paths) {
      for (const folder of lineageOf(path)) getOrCreate(this.#under, folder, () => []).push(path);
    }
  }

  /** The changed files at or under any of these paths, sorted. */
  within(...lists: (readonly string[] | undefined)[]): string[] {
    const found = new Set<string>();
    for (const list of lists)
      for (const path of list ?? []) for (const changed of this.#under.get(path) ?? []) found.add(changed);
    return [...found].sort();
  }
}
