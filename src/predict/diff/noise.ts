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

/** The new side with its noise taken back to the old values, and how many fields that was. */
export function foldNoise({ old, now, paths }: Change, unstable: Path[]): { now: Json | undefined; folded: number } {
  if (!old)
    return {
      now: unstable.reduce<Json | undefined>((rest, path) => withValue(rest, path, "(differs on every render)"), now),
      folded: 0,
    };
  const noise = paths.filter(
    (path) => isVersionLabel(path, now) || unstable.some((prefix) => startsWith(path, prefix)),
  );
  return {
    now: noise.reduce<Json | undefined>((rest, path) => withValue(rest, path, at(old, ...path)), now),
    folded: noise.length,
  };
}
