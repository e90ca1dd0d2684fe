import { SIDES } from "../../model/inputs/inputs.ts";
import { unique } from "../../util/group.ts";
import { globMatcher, lineageOf } from "../../util/paths.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { Reach } from "../discover/reach.ts";
import type { Buildable, Buildables } from "../discover/scan/buildables.ts";
import type { Claims } from "./claims.ts";
import { harmlessBecause } from "./file-kinds.ts";

function matcher(globs: readonly string[]): (path: string) => boolean {
  const matchers = globs.map((glob) => (glob ? globMatcher(glob, "crossing") : (path: string) => path === ""));
  return (path) => matchers.some((matches) => matches(path));
}

/** The charts and kustomizations that a source's Applications could point at. A wildcard means none that is only a base. */
export function buildablesWithin({ folders }: Reach, { buildables, all }: Buildables): Buildable[] {
  const matches = matcher(folders);
  return unique([
    ...buildables.filter(({ folder }) => matches(folder)),
    ...all.filter(({ folder }) => folders.includes(folder)),
  ]);
}

/** The changed paths that the unknown Applications of a source could read. */
export async function changesWithin(reach: Reach, claims: Claims, { contexts }: Discovery): Promise<string[]> {
  const { changes, config } = contexts.head.repos;
  const isInput = matcher(reach.inputs);
  const candidates = reach.isRough
    ? [...claims.deployable.keys(), ...changes.paths.filter(isInput)]
    : changes.paths.filter((path) => !harmlessBecause(path, config));
  if (!candidates.length) return [];
  const isFolder = matcher(reach.folders);
  const isValueFile = matcher(reach.valueFiles);
  const found = new Set(
    candidates.filter((path) => isInput(path) || isValueFile(path) || lineageOf(path).some(isFolder)),
  );
  if (reach.folders.length && found.size < candidates.length) {
    const built = await Promise.all(
      SIDES.map(async (side) => buildablesWithin(reach, await contexts[side].buildables())),
    );
    const read = new Set(changes.within(...built.flat().map(({ reads }) => reads)));
    for (const path of candidates.filter((one) => read.has(one))) found.add(path);
  }
  return [...found].sort();
}
