import { bestVersion, isConstraint } from "./versions.ts";

export interface Revision {
  commit: string;
  /** The full name that it was found under, unless it is a commit id. */
  ref?: string;
  follows: "floating" | "pinned";
}

/** Resolves a `targetRevision` among a repository's refs, as repo-server does. */
export function findRevision(refs: ReadonlyMap<string, string>, revision: string): Revision | undefined {
  const isRange = isConstraint(revision);
  const tags = isRange ? [...refs.keys()].flatMap((ref) => /^refs\/tags\/(.*)/.exec(ref)?.[1] ?? []) : [];
  const name = bestVersion(tags, revision) ?? (revision || "HEAD");
  for (const ref of [name, `refs/heads/${name}`, `refs/tags/${name}`]) {
    const commit = refs.get(ref);
    if (commit) return { commit, ref, follows: isRange || !ref.startsWith("refs/tags/") ? "floating" : "pinned" };
  }
  return /^[\da-f]{7,64}$/i.test(revision) ? { commit: revision, follows: "pinned" } : undefined;
}
