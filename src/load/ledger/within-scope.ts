import { SIDES } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { unique } from "../../util/group.ts";
import { globMatcher, lineageOf, matchesAny } from "../../util/paths.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { ReadScope } from "../discover/read-scope.ts";
import type { Buildable, Buildables } from "../discover/scan/buildables.ts";
import { onlyPermitsMore } from "../select/instance-changes.ts";
import type { Claims } from "./claims.ts";
import { harmlessBecause } from "./file-kinds.ts";

function matcher(globs: readonly string[]): (path: string) => boolean {
  const matchers = globs.map((glob) => (glob ? globMatcher(glob, "crossing") : (path: string) => path === ""));
  return (path) => matchers.some((matches) => matches(path));
}

/**
 * The charts and kustomizations that a source's Applications could deploy. A base counts only if it is named outright.
 */
export function buildablesWithin({ folders }: ReadScope, { buildables, all }: Buildables): Buildable[] {
  const matches = matcher(folders);
  return unique([
    ...buildables.filter(({ folder }) => matches(folder)),
    ...all.filter(({ folder }) => folders.includes(folder)),
  ]);
}

/**
 * The changed paths that a source's unknown Applications could read. For a rough scope, `doubted` are considered too.
 */
export async function changesWithin(
  scope: ReadScope,
  claims: Claims,
  { contexts }: Discovery,
  doubted: string[] = [],
): Promise<string[]> {
  const { changes, config } = contexts.head.repos;
  const isInput = matcher(scope.inputs);
  const candidates = scope.isRough
    ? [...claims.deployable.keys(), ...doubted, ...changes.paths.filter(isInput)]
    : changes.paths.filter((path) => !harmlessBecause(path, config));
  if (!candidates.length) return [];
  const isFolder = matcher(scope.folders);
  const isValueFile = matcher(scope.valueFiles);
  const found = new Set(
    candidates.filter((path) => isInput(path) || isValueFile(path) || lineageOf(path).some(isFolder)),
  );
  if (scope.folders.length && found.size < candidates.length) {
    const built = await Promise.all(
      SIDES.map(async (side) => buildablesWithin(scope, await contexts[side].buildables())),
    );
    const read = new Set(changes.within(...built.flat().map(({ reads }) => reads)));
    for (const path of candidates.filter((one) => read.has(one))) found.add(path);
  }
  return [...found].sort();
}

/** The changed files of the projects and the cluster Secrets that the unknown Applications of a source depend on. */
export function declarationsWithin(scope: ReadScope, instance: string, discovery: Discovery): string[] {
  const { changes } = discovery.contexts.head.repos;
  const projects = eachSide((side) => discovery.instance(instance, side).projects);
  const restricted = projects.base.flatMap((before) => {
    const { name } = before.object.metadata;
    const after = projects.head.find(({ object }) => object.metadata.name === name);
    if (!matchesAny(scope.projects, name) || onlyPermitsMore(before.object.spec, after?.object.spec)) return [];
    // A chart's values can change a project without touching its template.
    const latest = after ?? before;
    return changes.within(
      [before.origin?.path ?? before.root.file, latest.origin?.path ?? latest.root.file],
      latest.parent?.reads.paths,
    );
  });
  const secrets = SIDES.flatMap((side) => discovery.contexts[side].scan.clusters).flatMap(({ path }) => path ?? []);
  return unique([...restricted, ...(scope.usesClusters ? changes.within(secrets) : [])]);
}
