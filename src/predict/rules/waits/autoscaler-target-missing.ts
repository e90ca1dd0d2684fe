import { waveOf } from "../../../model/argocd/hooks.ts";
import { refKey } from "../../../model/kube/ref.ts";
import { inWave } from "../../analysis/cure.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { describeWait, waitsFor } from "./wait.ts";

export const autoscalerTargetMissing: Rule = {
  id: "autoscaler-target-missing",
  severity: "error",
  summary: "An autoscaler is awaited before its workload exists",
  reason: "A HorizontalPodAutoscaler that cannot find its target is Degraded, which fails the sync.",
  fix: "Put the autoscaler in its workload's wave or a later one.",
  *check(context) {
    for (const wait of waitsFor(context, "scale-target")) {
      const message = `It scales ${named({ ref: wait.cause.target })}, which is not there by then.`;
      const workload = context.head.targets.find(({ key }) => key === refKey(wait.cause.target));
      const wave = workload && waveOf(workload.annotations);
      const cures =
        wave === undefined
          ? []
          : [{ summary: `Put ${named(wait.resource)} in wave ${wave}.`, steps: [inWave(wait.resource, wave)] }];
      yield describeWait(context, wait, { title: `${named(wait.resource)} is Degraded`, message, cures });
    }
  },
};
