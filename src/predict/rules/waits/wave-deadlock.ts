import { isHook } from "../../../model/argocd/hooks.ts";
import type { Rule } from "../../analysis/rule.ts";
import { describeReference, referenceWaits } from "./reference.ts";

export const waveDeadlock: Rule = {
  id: "wave-deadlock",
  severity: "error",
  summary: "A workload needs something that comes only after it is healthy",
  reason: "Argo CD starts a later wave, or PostSync, only when every resource before it is healthy.",
  fix: "Move what it needs into the same wave or an earlier one.",
  *check(context) {
    const waits = referenceWaits(
      context,
      ({ resource, cause }) => !isHook(resource.annotations) && !cause.undeclared && cause.reference.via !== "host",
    );
    for (const wait of waits) yield describeReference(context, wait);
  },
};
