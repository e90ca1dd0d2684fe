import { bestVersion, isConstraint, isExactVersion } from "./versions.ts";

export interface Revision {
  commit: string;
  /** The full name that it was found under, unless it is a commit id. */
  ref?: string;
  follows: "floating" | "pinned";
}

/** Resolves a `targetRevision` among a repository's refs, as repo-server does. `tagPrefix` stands before each version. */
export function findRevision(
  refs: ReadonlyMap<string, string>,
  revision: string,
  tagPrefix = "",
): Revision | undefined {
  const isRange = isConstraint(revision);
  const tags = isRange ? [...refs.keys()].flatMap((ref) => /^refs\/tags\/(.*)/.exec(ref)?.[1] ?? []) : [];
  const versions = tags.filter((tag) => tag.startsWith(tagPrefix)).map((tag) => tag.slice(tagPrefix.length));
  const version = isExactVersion(revision) ? revision : bestVersion(versions, revision);
  const name = version === undefined ? revision || "HEAD" : tagPrefix + version;
  for (const ref of [name, `refs/heads/${name}`, `refs/tags/${name}`]) {
    const commit = refs.get(ref);
    if (commit) return { commit, ref, follows: isRange || !ref.startsWith("refs/tags/") ? "floating" : "pinned" };
  }
  return /^[\da-f]{7,64}$/i.test(revision) ? { commit: revision, follows: "pinned" } : undefined;
}
