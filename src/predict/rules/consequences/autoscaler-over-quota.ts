import { numberAt } from "../../../model/json.ts";
import type { Objection } from "../../../model/kube/admission.ts";
import { differsOnlyInImages } from "../../../model/kube/pods.ts";
import { refKey } from "../../../model/kube/ref.ts";
import { withField } from "../../../model/path.ts";
import { groupBy } from "../../../util/group.ts";
import { objectorOf, quoted } from "../../analysis/objections.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { tryPods } from "../../cluster/admission/pod-trial.ts";
import { hasQuota } from "../../cluster/admission/questions.ts";
import { replicasOf } from "../../cluster/admission/quota-usage.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { scaleTargetOf } from "../../cluster/kinds/horizontal-pod-autoscaler.ts";
import { kindOf } from "../../cluster/registry.ts";
import type { ClusterState } from "../../cluster/state/cluster.ts";

const minimumOf = ({ object }: Manifest): number =>
  numberAt(object, "spec", "minReplicas") ?? numberAt(object, "spec", "minReplicaCount") ?? 1;

/** A quota's refusal of the workload's pods, once they are scaled to the autoscaler's minimum. */
function objectionTo(cluster: ClusterState, scaler: Manifest | undefined): Objection | undefined {
  const workload = scaler && cluster.get(scaleTargetOf(scaler))?.stored;
  if (!scaler || !workload || minimumOf(scaler) <= replicasOf(workload)) return undefined;
  const scaled = workload.with(withField(workload.object, ["spec", "replicas"], minimumOf(scaler)));
  return tryPods(cluster, scaled, undefined).find(({ objection }) => objection.by === "quota")?.objection;
}

export const autoscalerOverQuota: Rule = {
  id: "autoscaler-over-quota",
  severity: "warning",
  summary: "A quota cannot hold an autoscaler's minimum",
  reason: "The autoscaler raises the replicas after the sync, and the quota then refuses the pods.",
  fix: "Raise the quota first, or lower the minimum or the pods' requests.",
  *check({ changes, before, after }) {
    const edited = changes.flatMap(({ after: now, before: old }) =>
      now && hasQuota(after, now) && !(old && differsOnlyInImages(old.object, now.object)) ? now : [],
    );
    const keys = new Set(edited.map(({ key }) => key));
    for (const group of groupBy(edited, ({ ref }) => ref.namespace)) {
      const editsQuota = group.some((one) => one.is("/ResourceQuota"));
      for (const { stored: resource } of after.inNamespace(group[0].ref.namespace)) {
        if (!kindOf(resource.ref).autoscales) continue;
        const target = scaleTargetOf(resource);
        const objection =
          (editsQuota || keys.has(resource.key) || keys.has(refKey(target))) && objectionTo(after, resource);
        const old = before.get(resource.key)?.stored;
        if (!objection || (old && minimumOf(old) >= minimumOf(resource) && objectionTo(before, old))) continue;
        yield {
          resource,
          title: `The quota cannot hold the minimum of ${named(resource)}`,
          message: `It keeps at least ${minimumOf(resource)} pods of ${named({ ref: target })}, and ${objectorOf(objection)} refuses some of them. ${quoted(objection)}`,
        };
      }
    }
  },
};
