import { causeOf, NotChecked, Refused } from "../../io/errors.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { UnresolvedSource } from "../discover/found.ts";
import type { Changes } from "../open/changes.ts";

export function isProse(path: string): boolean {
  return /\.(md|rst|adoc|txt|png|jpe?g|svg|gif)$|(^|\/)(LICENSE|CODEOWNERS|\.git\w+)(\/|$)|^\.(gitlab-ci|syncplan)\.ya?ml$/i.test(
    path,
  );
}

/** What discovery could not follow, where the change touches it. */
export function gapProblems({ unresolved: gaps, roots, instanceOf, unread }: Discovery, changes: Changes): Problem[] {
  const keyOf = (gap: UnresolvedSource): string => `${instanceOf(gap)} ${gap.owners.at(-1)}`;
  const before = new Map(gaps.base.map((gap) => [keyOf(gap), gap]));
  const oldRoots = new Set(roots.base.map(({ root }) => root.id));
  const problems = gaps.head.flatMap((gap): Problem[] => {
    const { source, error, root, owners } = gap;
    const old = before.get(keyOf(gap));
    const hidden = changes.within(gap.reach).filter((path) => !isProse(path));
    if (gap.isApplication || (old?.version === gap.version && !hidden.length)) return [];
    const location = (error instanceof Refused && error.location) || gap.origin;
    // A chart that we merely took for a root may need values that we lack.
    const isGuess =
      owners.length === 1 && root.content.type === "build" && !root.configured && (old || !oldRoots.has(root.id));
    const unknown = { kind: "unknown-applications", source, paths: hidden, location } as const;
    if (error instanceof NotChecked) return [{ ...unknown, cause: error.cause }];
    if (isGuess) return [{ ...unknown, cause: { kind: "root-needs-values", output: error.message } }];
    const invalid: Problem = { kind: "invalid-source", source, output: error.message, introduced: !old, location };
    return old && hidden.length ? [invalid, { ...unknown, cause: causeOf(error) }] : [invalid];
  });
  const external = changes.paths.every(isProse) ? [] : unread.filter(({ isConfigured }) => isConfigured);
  return [
    ...problems,
    ...external.map(({ source, cause }): Problem => ({ kind: "unknown-applications", source, paths: [], cause })),
  ];
}
