import { type StructuredPatchHunk, structuredPatch } from "diff";
import { dump } from "js-yaml";
import { isHook } from "../../model/argocd/hooks.ts";
import { at, isObject, type Json, type Path } from "../../model/json.ts";
import { differsOnlyInImages } from "../../model/kube/pods.ts";
import { withValue } from "../../model/path.ts";
import type { ResourceDiff } from "../../model/plan.ts";
import { keyOf } from "../../util/hash.ts";
import type { Change } from "./changes.ts";
import { type SortedNoise, sortNoise } from "./noise.ts";
import { maskSecrets } from "./secrets.ts";

/** Past this, finding the shortest diff costs more than anyone gains from reading it. */
const MOST_EDITS = 4000;
const FIRST_KEYS = ["apiVersion", "kind", "name", "metadata"];

function keyOrder(a: string, b: string): number {
  const rank = (key: string): number => (FIRST_KEYS.includes(key) ? FIRST_KEYS.indexOf(key) : FIRST_KEYS.length);
  return rank(a) - rank(b) || (a < b ? -1 : 1);
}

/** Kubernetes stores no object that holds a longer text, and the YAML writer runs out of stack on one. */
const LONGEST_TEXT = 1_600_000;

function withoutHugeTexts(value: Json): Json {
  if (typeof value === "string")
    return value.length > LONGEST_TEXT ? `(${value.length} characters, ${keyOf(value).slice(0, 8)})` : value;
  if (Array.isArray(value)) return value.map(withoutHugeTexts);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, item && withoutHugeTexts(item)]));
}

function toYaml(value: Json | undefined, other: Json | undefined, word: "old" | "new"): string {
  if (value === undefined) return "";
  return dump(withoutHugeTexts(maskSecrets(value, other, word)), { sortKeys: keyOrder, lineWidth: -1, noRefs: true });
}

function hunksOf(before: string, after: string): StructuredPatchHunk[] {
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const patch = before && after ? structuredPatch("", "", before, after, "", "", options) : undefined;
  if (patch) return patch.hunks;
  const lines = (text: string, sign: string): string[] =>
    text
      ? text
          .trimEnd()
          .split("\n")
          .map((line) => sign + line)
      : [];
  const removed = lines(before, "-");
  const added = lines(after, "+");
  return [
    {
      oldStart: Math.min(removed.length, 1),
      oldLines: removed.length,
      newStart: Math.min(added.length, 1),
      newLines: added.length,
      lines: [...removed, ...added],
    },
  ];
}

function overlaps(a: StructuredPatchHunk, b: StructuredPatchHunk): boolean {
  return a.oldStart < b.oldStart + b.oldLines && b.oldStart < a.oldStart + a.oldLines;
}

/**
 * The unified diff, without the hunks in which only version labels change. A label near a real change stays in, since
 * hiding it would show a line that is on neither side.
 */
function patchOf({ old, now, labels }: SortedNoise): string {
  const before = toYaml(old, now, "old");
  const hunksTo = (side: Json | undefined): StructuredPatchHunk[] => hunksOf(before, toYaml(side, old, "new"));
  const real = hunksTo(labels.reduce((rest, path) => withValue(rest, path, at(old, ...path)), now));
  const shown =
    labels.length && real.length ? hunksTo(now).filter((hunk) => real.some((other) => overlaps(hunk, other))) : real;
  return shown
    .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
    .join("\n");
}

/** Makes diffs, each distinct one once: environments mostly share them. */
export class Differ {
  readonly #known = new Map<string, Pick<ResourceDiff, "patch" | "folded" | "imagesOnly" | "versionLabelsOnly">>();

  diff(change: Change, unstable: Path[]): ResourceDiff {
    const { manifest, before, after, old, now, paths } = change;
    const key = JSON.stringify([before?.content.hash, after?.content.hash, unstable]);
    let result = this.#known.get(key);
    if (!result) {
      const noise = sortNoise(change, unstable);
      const isRelabelled = paths.length > 0 && noise.labels.length === paths.length;
      result = isRelabelled
        ? { patch: "", folded: noise.folded, versionLabelsOnly: true }
        : {
            patch: patchOf(noise),
            folded: noise.folded,
            ...(old && now && differsOnlyInImages(old, now) && { imagesOnly: true }),
          };
      this.#known.set(key, result);
    }
    return {
      ...manifest.ref,
      change: !before ? "added" : after ? "changed" : "removed",
      hook: isHook(manifest.annotations),
      ...result,
    };
  }
}
