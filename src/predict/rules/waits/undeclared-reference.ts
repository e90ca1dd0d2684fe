import { refKey } from "../../../model/kube/ref.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { waitsOf } from "../../cluster/health.ts";
import { neededName, referenceWaits } from "./reference.ts";
import { describeWait } from "./wait.ts";

export const undeclaredReference: Rule = {
  id: "undeclared-reference",
  severity: "warning",
  traits: ["unhealthy"],
  summary: "A pod starts to need something that Git does not declare",
  reason: "It may exist in the cluster. If it does not, the pod cannot start.",
  fix: "Check the name, and that it exists in the cluster. If an operator creates it, say so under `operators` in `.syncplan.yaml`.",
  *check(context) {
    // The subchart that did not render may well declare it.
    if (context.renders.head?.status === "rendered" && context.renders.head.partial) return;
    const awaited = referenceWaits(context, ({ cause }) => cause.undeclared);
    for (const wait of awaited) {
      const needed = neededName(context, wait.cause);
      yield describeWait(context, wait, {
        title: `${needed} is not in Git`,
        message: `${named(wait.resource)} needs ${needed}, which may not exist.`,
      });
    }
    for (const live of context.after.trackedBy(context.id)) {
      for (const { resource, cause } of waitsOf(context.after, live)) {
        if (cause.type !== "reference" || !cause.undeclared) continue;
        const needed = neededName(context, cause);
        yield {
          resource,
          key: refKey(cause.target),
          title: `${needed} is not in Git`,
          message: `${named(resource)} needs ${needed}. Unless that exists in the cluster, its pods cannot start.`,
        };
      }
    }
  },
};
