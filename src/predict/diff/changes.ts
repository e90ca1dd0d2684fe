import { compareText, type JsonObject, type Path } from "../../model/json.ts";
import { changedPaths } from "../../model/path.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { normalize } from "../cluster/api/normalize.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";

/** One resource that the two sides of Git declare differently. */
export interface Change {
  /** `after`, or `before` for a removal. */
  manifest: Manifest;
  before?: Manifest;
  after?: Manifest;
  /** Each side in one spelling, without defaults. */
  old?: JsonObject;
  now?: JsonObject;
  /** Empty for an addition or a removal. */
  paths: Path[];
}

/** Pairs resources by identity, so that formatting, order and the file that holds them count for nothing. */
export function changesOf(cluster: ClusterState, base: Manifest[], head: Manifest[]): Change[] {
  const spell = (manifest: Manifest | undefined): JsonObject | undefined =>
    manifest && normalize(manifest.object, cluster.typeOf(manifest), { keepUnknown: true, withoutDefaults: true });
  const olds = new Map(base.map((manifest) => [manifest.key, manifest]));
  const changes: Change[] = [];
  for (const after of head) {
    const before = olds.get(after.key);
    olds.delete(after.key);
    if (after.isSameTextAs(before)) continue;
    const old = spell(before);
    const now = spell(after);
    const paths = before ? changedPaths(old, now) : [];
    if (!before || paths.length) changes.push({ manifest: after, before, after, old, now, paths });
  }
  for (const before of olds.values()) changes.push({ manifest: before, before, old: spell(before), paths: [] });
  return changes.sort((a, b) => compareText(a.manifest.key, b.manifest.key));
}
