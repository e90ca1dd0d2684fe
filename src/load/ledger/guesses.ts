import { causeOf, NotChecked } from "../../io/errors.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { bothSides, eachSide } from "../../model/inputs/sides.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { parentOf } from "../../util/paths.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { DiscoveredApplication, FoundSet } from "../discover/found.ts";
import { promotedBranch } from "../discover/promotion.ts";
import { NOWHERE } from "../discover/read-scope.ts";
import type { Buildable, Buildables } from "../discover/scan/buildables.ts";
import { Changes } from "../open/changes.ts";
import type { Unread } from "./assumed-applications.ts";
import { assumeApplications } from "./assumed-applications.ts";
import type { Claims } from "./claims.ts";
import { claimPaths, usesThisRepository } from "./claims.ts";
import { buildablesWithin, changesWithin } from "./within-scope.ts";

/**
 * The sets that may have Applications for clusters which nobody told us of. That Git holds some clusters' Secrets does
 * not show that it holds all.
 */
export function setsWithUnknownClusters({ roots, contexts }: Discovery): FoundSet[] {
  const mayHaveMore = ({ standIns, scope }: FoundSet): boolean =>
    standIns.length > 0 || (scope.usesClusters && !scope.isRough && !contexts.head.knowsAllClusters);
  return SIDES.flatMap((side) => roots[side]).flatMap(({ sets }) => sets.filter(mayHaveMore));
}

function promotedBranches({ applications, contexts }: Discovery): string[] {
  return unique(applications.flatMap(({ head }) => (head && promotedBranch(head, contexts.head.repos)) || []));
}

/**
 * Set where every chart or overlay that no Application reads is planned by itself. It gives the reason to doubt each.
 */
function doubtAboutAll(discovery: Discovery): Unread["doubt"] | undefined {
  const branches = promotedBranches(discovery);
  const [first] = branches;
  if (first) {
    const branchFor = (environment: string): string | undefined =>
      branches.find((one) => one.split(/[/_-]/).includes(environment));
    return (environment) => ({ kind: "awaits-promotion", branch: branchFor(environment) ?? first });
  }
  if (usesThisRepository(discovery) || setsWithUnknownClusters(discovery).length) return undefined;
  // In a repository with no Applications at all, the charts and overlays are surely meant to be deployed.
  const declaresNone = !discovery.applications.length && SIDES.every((side) => !discovery.unresolved[side].length);
  return () => (declaresNone ? undefined : { kind: "no-known-application" });
}

async function unreadBuildables(
  discovery: Discovery,
  claims: Claims,
  choose: (buildables: Buildables) => Buildable[],
): Promise<Sides<Buildable[]>> {
  const deployed = new Set(
    discovery.applications.flatMap(({ base, head }) => [base, head].flatMap((found) => found?.reads.folders ?? [])),
  );
  const chosen = await bothSides(async (side) => choose(await discovery.contexts[side].buildables()));
  const isFree = ({ folder, file }: Buildable): boolean =>
    !deployed.has(folder) && !claims.isRead(file) && !claims.isDeclaring(file);
  return eachSide((side) => chosen[side].filter(isFree));
}

function manifestFolders({ deployable, configuring }: Claims, paths: Iterable<string>): string[] {
  return unique(
    [...paths].filter((path) => deployable.get(path) === "manifest" && !configuring.has(path)).map(parentOf),
  );
}

async function whatToAssume(discovery: Discovery, claims: Claims): Promise<Unread | undefined> {
  const doubt = doubtAboutAll(discovery);
  if (doubt) {
    const buildables = await unreadBuildables(discovery, claims, (found) => found.buildables);
    return { buildables, folders: manifestFolders(claims, claims.deployable.keys()), doubt };
  }
  const scopes = uniqueBy(
    setsWithUnknownClusters(discovery).map(({ scope }) => scope),
    keyOf,
  );
  // A source that cannot be followed is a gap in any case. Its folders are still planned, to show their diff.
  const unfollowed = discovery.unresolved.head.filter(
    ({ error, scope }) => error instanceof NotChecked && scope.folders.length,
  );
  const [first] = unfollowed;
  if (!scopes.length && !first) return undefined;
  const cause: UncheckedCause = first && !scopes.length ? causeOf(first.error) : { kind: "unknown-clusters" };
  const scope = {
    ...NOWHERE,
    folders: unique([...scopes, ...unfollowed.map((source) => source.scope)].flatMap(({ folders }) => folders)),
  };
  const exact = { ...NOWHERE, folders: scopes.flatMap(({ folders, isRough }) => (isRough ? [] : folders)) };
  return {
    buildables: await unreadBuildables(discovery, claims, (found) => buildablesWithin(scope, found)),
    folders: manifestFolders(claims, await changesWithin({ ...exact, isRough: true }, claims, discovery)),
    doubt: () => cause,
  };
}

/** Applications for the changed charts, overlays and folders that something unknown is likely to deploy. */
export async function guessApplications(discovery: Discovery, claims: Claims): Promise<DiscoveredApplication[]> {
  const { changes } = discovery.contexts.head.repos;
  // An overlay for an unknown cluster may build on files that a known Application reads too.
  const wanted = setsWithUnknownClusters(discovery).length ? changes : new Changes(claims.unclaimed);
  const unread = wanted.paths.length ? await whatToAssume(discovery, claims) : undefined;
  if (!unread) return [];
  const assumed = await assumeApplications(unread, discovery);
  return assumed.filter(({ base, head }) => wanted.within(base?.reads.paths, head?.reads.paths).length);
}

/** For a repository whose Applications do not use it: one for each of its charts and overlays. */
export async function guessAllApplications(discovery: Discovery): Promise<DiscoveredApplication[]> {
  if (usesThisRepository(discovery)) return [];
  const buildables = await unreadBuildables(discovery, await claimPaths(discovery), (found) => found.buildables);
  return assumeApplications({ buildables, folders: [], doubt: () => undefined }, discovery);
}
