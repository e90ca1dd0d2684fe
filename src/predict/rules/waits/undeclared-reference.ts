import { waitsOf } from "../../cluster/readiness.ts";
import { named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";
import { neededName, referenceWaits } from "./reference.ts";
import { describeWait } from "./wait.ts";

export const undeclaredReference: Rule = {
  id: "undeclared-reference",
  severity: "warning",
  summary: "A pod starts to need something that Git does not declare",
  reason: "It may exist in the cluster. If it does not, the pod cannot start.",
  fix: "Check the name, and that it exists in the cluster. If an operator creates it, say so under `operators` in `.syncplan.yaml`.",
  *check(review) {
    // The subchart that did not render may well declare it.
    if (review.renders.head?.status === "rendered" && review.renders.head.partial) return;
    const awaited = referenceWaits(review, ({ cause }) => cause.undeclared);
    for (const wait of awaited) {
      const needed = neededName(review, wait.cause);
      yield describeWait(review, wait, {
        title: `${needed} is not in Git`,
        message: `${named(wait.resource)} needs ${needed}, which may not exist.`,
      });
    }
    for (const live of review.after.trackedBy(review.id)) {
      for (const { resource, cause } of live.status === "pending" ? waitsOf(review.after, live) : []) {
        if (cause.type !== "reference" || !cause.undeclared) continue;
        const needed = neededName(review, cause);
        yield {
          resource,
          title: `${needed} is not in Git`,
          message: `${named(resource)} needs ${needed}. Unless that exists in the cluster, its pods cannot start.`,
        };
      }
    }
  },
};
