import type { Side } from "../../model/inputs/inputs.ts";
import type { RootContents } from "./found.ts";
import { isUnder } from "./roots.ts";

/**
 * Drops the roots that only look hand-applied on this side: the manifest lies in a parent's folder, and that parent
 * deploys it on the other side.
 */
export function withoutSwitchedOff(roots: RootContents[], otherSide: RootContents[], side: Side): RootContents[] {
  const here = new Set(roots.flatMap(({ applications }) => applications.map(({ object }) => object.metadata.name)));
  const parentsThere = new Map(
    otherSide
      .flatMap(({ applications, projects }) => [...applications, ...projects])
      .flatMap(({ owners, parent }) => (parent ? [[owners.at(-1), parent] as const] : [])),
  );
  const rootsThere = new Set(otherSide.map(({ root }) => root.id));
  return roots.filter(({ root, applications, projects }) => {
    const top = [...applications, ...projects].filter(({ parent }) => !parent);
    if (root.configured || root.external || rootsThere.has(root.id) || !top.length) return true;
    return !top.every(({ owners }) => {
      const parent = parentsThere.get(owners.at(-1));
      if (!parent || !isUnder(root, parent.reads.folders)) return false;
      // A parent that the change adds adopts Applications that were applied by hand.
      return side === "head" || here.has(parent.object.metadata.name);
    });
  });
}
