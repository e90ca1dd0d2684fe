import { CLAIM } from "../../cluster/kinds.ts";
import { whyRevertStops } from "../../review/going-back.ts";
import { isCertain } from "../../sync/trace.ts";
import type { Rule } from "../rule.ts";

export const revertFails: Rule = {
  id: "revert-fails",
  severity: "warning",
  summary: "The change goes through, but its revert would not",
  reason:
    "Some changes are one-way: a volume cannot shrink again, and an old manifest may need what the new one removed.",
  fix: "Plan to fix forward. To go back, revert all but this part.",
  *check(review) {
    const { merge, revert, input } = review;
    const why = whyRevertStops(review);
    // Going back to a broken state, or to no Application at all, is nobody's plan.
    if (merge.outcome !== "succeeds" || !why || !input.base || review.renders.base?.status === "failed") return;
    const resource = revert.obstacles.find(isCertain)?.resource;
    yield {
      resource,
      side: "revert",
      severity: resource?.is(CLAIM) ? "note" : "warning",
      title: "A revert would not get through",
      message: `After this merge, ${why}.`,
      cause: why,
    };
  },
};
