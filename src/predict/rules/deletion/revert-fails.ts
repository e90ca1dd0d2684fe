import { whyRevertStops } from "../../analysis/revert-obstacle.ts";
import type { Rule } from "../../analysis/rule.ts";
import { isCertain } from "../../argocd/trace.ts";
import { CLAIM } from "../../cluster/api/kind-names.ts";

export const revertFails: Rule = {
  id: "revert-fails",
  severity: "warning",
  summary: "The change goes through, but its revert would not",
  reason:
    "Some changes are one-way: a volume cannot shrink again, and an old manifest may need what the new one removed.",
  fix: "If this change goes wrong, fix it with a new change. Or revert everything except the field that the message names.",
  *check(context) {
    const { merge, revert, input } = context;
    const why = whyRevertStops(context);
    // Say nothing where the target branch is broken or lacks the Application: nobody means to go back to that.
    if (!merge.isUnobstructed || !why || !input.base || context.renders.base?.status === "failed") return;
    const resource = revert.obstacles.find(isCertain)?.resource;
    yield {
      resource,
      side: "revert",
      severity: resource?.is(CLAIM) ? "note" : "warning",
      title: "Reverting this change would not sync",
      message: `After this merge, ${why}.`,
      cause: why,
    };
  },
};
