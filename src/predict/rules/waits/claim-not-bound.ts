import { waveOf } from "../../../model/argocd/hooks.ts";
import { refKey } from "../../../model/kube/ref.ts";
import { inWave } from "../../analysis/cure.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named, stepName } from "../../analysis/words.ts";
import { compareSteps } from "../../argocd/order.ts";
import { bindingModeOf, claimsOf } from "../../cluster/state/storage.ts";
import { describeWait, firstTaskOf, waitsFor } from "./wait.ts";

export const claimNotBound: Rule = {
  id: "claim-not-bound",
  severity: "error",
  summary: "The sync waits for a claim that cannot bind yet",
  reason: "Most StorageClasses bind a claim only when a pod uses it, and Argo CD waits for a Pending claim for ever.",
  fix: "Put the claim in the same phase and wave as its first pod.",
  *check(context) {
    for (const wait of waitsFor(context, "first-consumer", "storage")) {
      const { resource, cause } = wait;
      const title = `${named(resource)} ${wait.likely ? "may stay" : "stays"} Pending`;
      if (cause.type === "storage") {
        const message = `It needs ${named({ ref: cause.target })}, which is not there by then.`;
        const provider = context.head.targets.find(({ key }) => key === refKey(cause.target));
        const wave = waveOf(resource.annotations);
        yield describeWait(context, wait, {
          title,
          message,
          cures: provider && [
            { summary: `Put ${named(provider)} in wave ${wave}.`, steps: [inWave(provider, wave)] },
            {
              summary: `Put ${named(resource)} in wave ${waveOf(provider.annotations)}.`,
              steps: [inWave(resource, waveOf(provider.annotations))],
            },
          ],
          fix: `Put the ${cause.target.kind} in the claim's wave or an earlier one.`,
        });
        continue;
      }
      const consumer = context.head.targets.find((workload) => claimsOf(workload).includes(resource.ref.name));
      const own = firstTaskOf(context.merge, resource);
      const later = consumer && firstTaskOf(context.merge, consumer);
      const binding = bindingModeOf(context.after, resource)
        ? "Its StorageClass binds"
        : "Its StorageClass is not in Git, and may bind";
      const isLater = consumer && own && later && compareSteps(later, own) > 0;
      const user = isLater
        ? `${named(consumer)} comes only in ${stepName(later)}`
        : "no pod that can be scheduled uses it by then";
      yield describeWait(context, wait, {
        title,
        message: `${binding} only on first use, and ${user}.`,
        cures: isLater
          ? [
              {
                summary: `Put ${named(resource)} in wave ${later.wave}, with its pod.`,
                steps: [inWave(resource, later.wave)],
              },
            ]
          : undefined,
        chain: isLater
          ? [
              `${stepName(own)} waits for ${named(resource)}`,
              `${named(resource)} waits for a pod of ${named(consumer)}`,
              `${named(consumer)} comes in ${stepName(later)}, which waits for ${stepName(own)}`,
            ]
          : undefined,
      });
    }
  },
};
