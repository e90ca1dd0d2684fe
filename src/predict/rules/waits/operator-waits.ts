import { refKey } from "../../../model/kube/ref.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named, stepName } from "../../analysis/words.ts";
import { describeWait, firstTaskOf, waitsFor } from "./wait.ts";

export const operatorWaits: Rule = {
  id: "operator-waits",
  severity: "error",
  summary: "The sync waits for a custom resource that needs something from a later step",
  reason:
    "A route needs its Service, an ExternalSecret its store, a Certificate its issuer, and a Rollout its AnalysisTemplate. Argo CD's health check for the kind waits for that, or fails without it.",
  fix: "Put what it needs in the same wave or an earlier one.",
  *check(context) {
    for (const wait of waitsFor(context, "dependency")) {
      const { resource, cause } = wait;
      const needed = named({ ref: cause.target });
      const provider = context.head.targets.find(({ key }) => key === refKey(cause.target));
      const own = firstTaskOf(context.merge, resource);
      const later = provider && firstTaskOf(context.merge, provider);
      yield describeWait(context, wait, {
        title: `${named(resource)} cannot become healthy`,
        message: `It needs ${needed}, which ${later ? `comes only in ${stepName(later, own)}` : "is not there by then"}.`,
        fix:
          later && own
            ? `Put ${needed} in ${stepName(own, later)} or earlier.`
            : `Keep ${needed}, or have its Application synced first.`,
      });
    }
  },
};
