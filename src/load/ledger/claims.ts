import { SIDES } from "../../model/inputs/inputs.ts";
import { unique } from "../../util/group.ts";
import { lineageOf, matchesAny } from "../../util/paths.ts";
import { isKnown } from "../discover/basis.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { DeployableKind } from "./file-kinds.ts";
import { deployableAmong, harmlessBecause } from "./file-kinds.ts";

/** Which changed paths the discovered Applications and roots account for, and which are left over. */
export interface Claims {
  /** Whether an Application reads the path, on either side and at any revision. */
  isRead(path: string): boolean;
  /** Whether a known Application or root of this instance reads it, or a configured one of any. */
  isAccountedFor(path: string, instance: string): boolean;
  /** Whether it is part of a root, or an input of a generator. */
  isDeclaring(path: string): boolean;
  /** The files that hold Argo CD's own settings, clusters or plugins. An unknown Application may still deploy them. */
  configuring: ReadonlySet<string>;
  /** The changed paths that are neither read nor declaring, and not harmless by their nature. */
  unclaimed: string[];
  /** Those of them that could be deployed. */
  deployable: Map<string, DeployableKind>;
}

function coveredBy(paths: string[]): (path: string) => boolean {
  const set = new Set(paths);
  return (path) => lineageOf(path).some((one) => set.has(one));
}

export function usesThisRepository({ applications }: Discovery): boolean {
  return applications.some((found) =>
    SIDES.some((side) => found[side]?.reads.paths.length || found[side]?.reads.pinned.length),
  );
}

/** A live Application accounts for a path in its own instance alone, and a configured one in every instance. */
function knownReaders({ applications, roots, contexts }: Discovery): Claims["isAccountedFor"] {
  const { changes } = contexts.head.repos;
  const everywhere = new Set(
    SIDES.flatMap((side) => roots[side]).flatMap(({ root, reads }) =>
      root.isListed && !root.external ? changes.within(reads) : [],
    ),
  );
  const byInstance = new Set<string>();
  for (const { instance, base, head } of applications) {
    for (const found of [base ?? [], head ?? []].flat().filter(isKnown)) {
      for (const path of changes.within(found.reads.paths)) {
        if (found.root.basis === "configured") everywhere.add(path);
        else byInstance.add(`${instance} ${path}`);
      }
    }
  }
  return (path, instance) => everywhere.has(path) || byInstance.has(`${instance} ${path}`);
}

export async function claimPaths(discovery: Discovery): Promise<Claims> {
  const { changes, config } = discovery.contexts.head.repos;
  const versions = discovery.applications.flatMap(({ base, head }) => [base ?? [], head ?? []].flat());
  const isRead = coveredBy(
    unique(versions.map(({ reads }) => reads)).flatMap(({ paths, pinned }) => [...paths, ...pinned]),
  );

  const roots = SIDES.flatMap((side) => discovery.roots[side]).filter(
    ({ root, applications, projects, sets, unresolved }) =>
      !root.external && [applications, projects, sets, unresolved].some(({ length }) => length),
  );
  const scans = SIDES.map((side) => discovery.contexts[side].scan);
  const isInRoot = coveredBy(roots.flatMap(({ reads }) => reads));
  const configuring = new Set(
    scans.flatMap(({ settings, clusters, plugins }) => [
      ...settings.keys(),
      ...[...clusters, ...plugins].flatMap(({ path }) => path ?? []),
    ]),
  );
  const inputs = unique(
    SIDES.flatMap((side) => discovery.roots[side]).flatMap(({ sets }) => sets.flatMap(({ scope }) => scope.inputs)),
  );
  const isDeclaring = (path: string): boolean => isInRoot(path) || matchesAny(inputs, path);

  const unclaimed = changes.paths.filter(
    (path) => !harmlessBecause(path, config) && !isRead(path) && !isDeclaring(path),
  );
  return {
    isRead,
    isAccountedFor: knownReaders(discovery),
    isDeclaring,
    configuring,
    unclaimed,
    deployable: await deployableAmong(unclaimed, discovery),
  };
}
