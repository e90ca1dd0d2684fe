import { structuredPatch } from "diff";
import { dump } from "js-yaml";
import { isHook } from "../../model/argocd/hooks.ts";
import type { Json, Path } from "../../model/json.ts";
import type { ResourceDiff } from "../../model/plan.ts";
import type { Change } from "./changes.ts";
import { foldNoise } from "./noise.ts";
import { maskSecrets } from "./secrets.ts";

/** Past this, finding the shortest diff costs more than anyone gains from reading it. */
const MOST_EDITS = 4000;
const FIRST_KEYS = ["apiVersion", "kind", "name", "metadata"];

function keyOrder(a: string, b: string): number {
  const rank = (key: string): number => (FIRST_KEYS.includes(key) ? FIRST_KEYS.indexOf(key) : FIRST_KEYS.length);
  return rank(a) - rank(b) || (a < b ? -1 : 1);
}

function toYaml(value: Json | undefined, other: Json | undefined, word: "old" | "new"): string {
  return value === undefined
    ? ""
    : dump(maskSecrets(value, other, word), { sortKeys: keyOrder, lineWidth: -1, noRefs: true });
}

function hunks(before: string, after: string): string {
  const patch =
    before && after
      ? structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MOST_EDITS })
      : undefined;
  if (patch)
    return patch.hunks
      .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
      .join("\n");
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
    `@@ -${Math.min(removed.length, 1)},${removed.length} +${Math.min(added.length, 1)},${added.length} @@`,
    ...removed,
    ...added,
  ].join("\n");
}

/** Makes diffs, each distinct one once: environments mostly share them. */
export class Differ {
  readonly #known = new Map<string, Pick<ResourceDiff, "patch" | "folded">>();

  diff(change: Change, unstable: Path[]): ResourceDiff {
    const { manifest, before, after, old } = change;
    const key = JSON.stringify([before?.content.hash, after?.content.hash, unstable]);
    let result = this.#known.get(key);
    if (!result) {
      const { now, folded } = foldNoise(change, unstable);
      result = { patch: hunks(toYaml(old, now, "old"), toYaml(now, old, "new")), folded };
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
