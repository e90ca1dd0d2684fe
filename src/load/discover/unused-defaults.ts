import { Refused } from "../../io/errors.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { getOrCreate } from "../../util/group.ts";
import { parentOf } from "../../util/paths.ts";
import { isRenderedWithDefaults } from "./basis.ts";
import type { DiscoveryContext } from "./context.ts";
import { findCluster } from "./destination.ts";
import type { FoundApplication, RootContents } from "./found.ts";

/**
 * The roots whose values need no guess. Empty unless one of them is configured, or has Applications that read this
 * repository.
 */
export function betterFoundedRoots(roots: RootContents[]): RootContents[] {
  const others = roots.filter(({ root }) => !isRenderedWithDefaults(root));
  const areInUse = others.some(
    ({ root, applications }) => root.isListed || applications.some(({ reads }) => reads.paths.length),
  );
  return areInUse ? others : [];
}

function clusterOf({ object }: FoundApplication): string {
  return findCluster(object.spec.destination, []).name;
}

/** Whether the files show that a chart is not installed with its defaults, and nothing is lost by leaving it out. */
function hasUnusedDefaults(chart: RootContents, better: RootContents[], { scan, repos }: DiscoveryContext): boolean {
  const others = better.flatMap(({ applications }) => applications);
  const rootFolders = new Set(
    better.flatMap(({ root }) => (root.content.type === "build" && !root.external ? parentOf(root.file) : [])),
  );
  const readFolders = new Set([...rootFolders, ...others.flatMap(({ reads }) => reads.folders)]);
  const isOnlyReader = ({ reads }: FoundApplication): boolean =>
    reads.folders.some((folder) => folder && scan.files.isFolder(folder) && !readFolders.has(folder));
  const repeatsAnother = (found: FoundApplication): boolean =>
    found.reads.folders.some((folder) => rootFolders.has(folder)) ||
    others.some(
      (other) =>
        other.object.metadata.name === found.object.metadata.name ||
        (clusterOf(other) === clusterOf(found) &&
          other.reads.folders.some((folder) => folder && found.reads.folders.includes(folder))),
    );
  const cannotWork = ({ object, reads }: FoundApplication): boolean =>
    /^-|-$/.test(object.metadata.name) ||
    sourcesOf(object).some(({ repoURL }) => !/^[^\s<>]+[./:][^\s<>]+$/.test(repoURL)) ||
    (sourcesOf(object).every(({ repoURL, targetRevision }) => repos.repositories.moves(repoURL, targetRevision)) &&
      reads.folders.some((folder) => !scan.files.isFolder(folder)));
  const hasInvalidObject = chart.unresolved.some(
    ({ source, error, isApplication }) => source.type === "object" && !isApplication && error instanceof Refused,
  );
  return (
    !chart.applications.some(isOnlyReader) &&
    (hasInvalidObject || chart.applications.some((found) => cannotWork(found) || repeatsAnother(found)))
  );
}

/**
 * Drops each chart whose default values give Applications that cannot work, or that better founded roots have already.
 * The target branch decides, so that a change cannot hide a chart by breaking it.
 */
export function withoutUnusedDefaults(
  roots: Sides<RootContents[]>,
  contexts: Sides<DiscoveryContext>,
): Sides<RootContents[]> {
  const isUnused = new Map<string, boolean>();
  for (const side of SIDES) {
    const better = betterFoundedRoots(roots[side]);
    for (const chart of roots[side].filter(({ root }) => isRenderedWithDefaults(root)))
      getOrCreate(isUnused, chart.root.id, () => better.length > 0 && hasUnusedDefaults(chart, better, contexts[side]));
  }
  return eachSide((side) => roots[side].filter(({ root }) => !isUnused.get(root.id)));
}
