import type { Assumption } from "../../model/inputs/assumption.ts";
import type { Render } from "../../model/inputs/render.ts";
import { groupBy, unique } from "../../util/group.ts";
import { isKnown } from "../discover/basis.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { FoundApplication } from "../discover/found.ts";
import type { Candidate } from "../select/candidate.ts";
import { withInput } from "../select/candidate.ts";
import { declaringPaths } from "./accounts.ts";
import type { Claims } from "./claims.ts";

function versionsOf({ found: { base, head } }: Candidate): FoundApplication[] {
  return [base ?? [], head ?? []].flat();
}

/** A key that is equal for Applications that deploy the same thing to the same place. */
function identityOf({ object: { metadata, spec } }: FoundApplication): string {
  return JSON.stringify([metadata.name, spec.destination]);
}

function isWhole(render: Render | undefined): boolean {
  return !render || (render.status === "rendered" && !render.partial);
}

/**
 * For each Application that a parent deploys, the changed paths that it reads. A loose copy of it need not cover those.
 */
function readByChildren(affected: Candidate[]): Map<string, string[]> {
  const children = affected.flatMap((candidate) =>
    versionsOf(candidate).flatMap((found) => (found.parent ? { id: identityOf(found), candidate } : [])),
  );
  return new Map(
    groupBy(children, ({ id }) => id).map((same) => [
      same[0].id,
      same.flatMap(({ candidate }) => candidate.input.changedPaths),
    ]),
  );
}

/**
 * Keeps an Application that is only found in the files from blocking a change that known ones account for. If it
 * renders, it is shown with warnings in place of errors. If not, it is left out, and the plan says so.
 */
export function weighFoundApplications(
  candidates: Candidate[],
  claims: Claims,
  discovery: Discovery,
): { candidates: Candidate[]; assumptions: Assumption[] } {
  const { changes } = discovery.contexts.head.repos;
  const affected = candidates.filter(({ input }) => input.selection === "affected");
  const children = readByChildren(affected);
  const parents = new Set(candidates.flatMap(versionsOf).map(({ parent }) => parent));
  const isOutweighed = (candidate: Candidate): boolean => {
    const versions = versionsOf(candidate);
    if (versions.some(isKnown)) return false;
    const isLoose = versions.every((found) => !found.parent && !found.set && !parents.has(found));
    const byNamesake = isLoose ? versions.flatMap((found) => children.get(identityOf(found)) ?? []) : [];
    const isAccountedFor = (path: string): boolean =>
      claims.isAccountedFor(path, candidate.input.instance) || byNamesake.includes(path);
    const declaring = [
      ...declaringPaths(candidate, discovery),
      ...versions.flatMap(({ parent }) => parent?.reads.paths ?? []),
    ];
    const own = changes.within(candidate.input.changedPaths, declaring);
    return own.length ? own.every(isAccountedFor) : changes.paths.every(isAccountedFor);
  };
  const outweighed = new Set(affected.filter(isOutweighed));
  const isSeen = ({ input: { base, head } }: Candidate): boolean =>
    isWhole(base?.renders.base) && (isWhole(head?.renders.head) || head?.renders.head?.status === "failed");
  const names = unique([...outweighed].filter((one) => !isSeen(one)).map(({ input }) => input.name));
  return {
    candidates: candidates.map((candidate) => {
      if (!outweighed.has(candidate)) return candidate;
      return withInput(candidate, isSeen(candidate) ? { neverBlocks: true } : { selection: "untouched" });
    }),
    assumptions: names.length ? [{ kind: "only-found", names }] : [],
  };
}
