import { waitsOf } from "../../cluster/readiness.ts";
import { named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";
import { neededName } from "./reference.ts";

export const podsCannotStart: Rule = {
  id: "pods-cannot-start",
  severity: "warning",
  summary: "The sync succeeds, but new pods cannot start",
  reason: "Argo CD does not wait for its last step, so it reports success while the rollout is stuck.",
  fix: "Declare what the pods need, or stop using it.",
  *check(review) {
    if (review.merge.operation?.outcome !== "succeeds") return;
    for (const live of review.after.trackedBy(review.id)) {
      for (const { resource, cause, likely } of live.status === "pending" ? waitsOf(review.after, live) : []) {
        if (cause.type !== "reference" || likely) continue;
        const needed = neededName(review, cause);
        yield {
          resource,
          title: `The new pods of ${named(resource)} cannot start`,
          message: `They need ${needed}, which is not there after this sync. The sync succeeds all the same, as it does not wait for its last step.`,
        };
      }
    }
  },
};
