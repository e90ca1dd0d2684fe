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
      title: "The sync also applies earlier changes",
      message: `Changes to ${allNamed(earlier.map((ref) => ({ ref })))} were merged earlier and never synced. They go out with this one.`,
    };
  },
};
