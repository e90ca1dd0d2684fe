import type { Rendered } from "../../model/inputs/render.ts";
import { at, type Json, type JsonObject, type Path } from "../../model/json.ts";
import { startsWith, withValue } from "../../model/path.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Change } from "./changes.ts";

const VERSION_LABELS: readonly unknown[] = ["helm.sh/chart", "chart", "app.kubernetes.io/version"];

/** A label that a selector or a claim template holds is never noise: changing it fails the sync. */
function isVersionLabel(path: Path, object: JsonObject | undefined): boolean {
  const [metadata, labels, key = ""] = path.slice(-3);
  const isSelected = at(object, "spec", "selector", "matchLabels", key) !== undefined;
  return (
    metadata === "metadata" &&
    labels === "labels" &&
    VERSION_LABELS.includes(key) &&
    !isSelected &&
    !path.includes("volumeClaimTemplates")
  );
}

/** The fields of this object that differ from one render to the next. */
export function unstablePaths({ unstable }: Rendered, { ref }: Manifest): Path[] {
  return unstable
    .filter((entry) => entry.ref.kind === ref.kind && entry.ref.name === ref.name)
    .flatMap(({ paths }) => paths.map((path) => (path[0] === "stringData" ? ["data", ...path.slice(1)] : path)));
}

const UNSTABLE = "(differs on every render)";

export interface SortedNoise {
  /** Each side as it is, but for the values that no two renders share. */
  old: Json | undefined;
  now: Json | undefined;
  /** The version labels that change. */
  labels: Path[];
  /** How many of the changed fields are noise, of either kind. */
  folded: number;
}

export function sortNoise({ old, now, paths }: Change, unstable: Path[]): SortedNoise {
  const steadied = (side: Json | undefined): Json | undefined =>
    unstable.reduce((rest, path) => (at(rest, ...path) === undefined ? rest : withValue(rest, path, UNSTABLE)), side);
  const labels = paths.filter((path) => isVersionLabel(path, now));
  const rotating = paths.filter((path) => unstable.some((prefix) => startsWith(path, prefix)));
  return { old: steadied(old), now: steadied(now), labels, folded: labels.length + rotating.length };
}
