import { driftOf } from "../../analysis/drift.ts";
import type { Rule } from "../../analysis/rule.ts";
import { allNamed } from "../../analysis/words.ts";

export const ridesAlong: Rule = {
  id: "rides-along",
  severity: "note",
  summary: "The next sync also applies earlier merges",
  reason: "A sync applies the whole revision, so changes that were merged and never synced go out with this one.",
  fix: "Review `argocd app diff` before syncing.",
  *check(context) {
    const earlier = context.merge.operation ? driftOf(context).ridesAlong : [];
    if (!earlier.length) return;
    yield {
      title: "Earlier changes ride along",
      message: `The sync also has ${allNamed(earlier.map((ref) => ({ ref })))} waiting from before this change.`,
    };
  },
};
