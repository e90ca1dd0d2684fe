import type { Objection } from "../../../model/kube/admission.ts";
import { ADMISSION_BINDING, ADMISSION_POLICY } from "../../../model/kube/admission.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import { code } from "../../../model/prose.ts";
import { objectionKey, quoted } from "../../analysis/objections.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { isSameObjection, tryPods } from "../../cluster/admission/pod-trial.ts";
import { mayMatch } from "../../cluster/admission/policies.ts";
import { replicasOf } from "../../cluster/admission/quota-usage.ts";
import { violationsIn } from "../../cluster/admission/step.ts";
import { CRD, NAMESPACE } from "../../cluster/api/kind-names.ts";
import { definedKind } from "../../cluster/kinds/custom-resource-definition.ts";
import { KYVERNO_POLICIES } from "../../cluster/operators/kyverno.ts";
import type { ClusterState, LiveObject } from "../../cluster/state/cluster.ts";
import { refusalsOnCreation } from "../../cluster/write.ts";
import type { Change } from "../../diff/changes.ts";

/** The objects that a changed policy, limit or CRD has a say in. */
function governedBy({ manifest, paths, after }: Change, cluster: ClusterState): LiveObject[] {
  if (!after) return [];
  if (manifest.is(CRD)) return cluster.ofKind(definedKind(manifest));
  if (manifest.is("/LimitRange") || manifest.is("/ResourceQuota")) return cluster.inNamespace(manifest.ref.namespace);
  if (manifest.is(NAMESPACE))
    return paths.some((path) => path[1] === "labels") ? cluster.inNamespace(manifest.ref.name) : [];
  if (![ADMISSION_POLICY, ADMISSION_BINDING, ...KYVERNO_POLICIES].some((kind) => manifest.is(kind))) return [];
  const policies = manifest.is(ADMISSION_BINDING)
    ? cluster.ofKind(ADMISSION_POLICY).map(({ stored }) => stored)
    : [manifest];
  const isNamed = (kind: string): boolean => policies.some((policy) => mayMatch(policy, kind));
  return cluster
    .everything()
    .filter(({ stored }) => isNamed(stored.ref.kind) || (isNamed("Pod") && podSpecOf(stored.object)));
}

/** What a cluster has against an object if it is created again, and against its next pod. */
function objectionsTo(
  cluster: ClusterState,
  { written, stored }: LiveObject,
): { objection: Objection; toPods: boolean }[] {
  const own = written
    ? violationsIn(refusalsOnCreation(cluster, written)).flatMap(({ objection }) => objection ?? [])
    : [];
  if (own.length) return own.map((objection) => ({ objection, toPods: false }));
  return replicasOf(stored)
    ? tryPods(cluster, stored, stored).map(({ objection }) => ({ objection, toPods: true }))
    : [];
}

export const policyRefusesExisting: Rule = {
  id: "policy-refuses-existing",
  severity: "warning",
  summary: "A changed policy, limit or CRD refuses something that is deployed",
  reason:
    "Admission looks only at writes, so nothing fails now. It fails at the next pod, the next edit, or when the cluster is rebuilt.",
  fix: "Change what it refuses first, or make the new rule audit before it enforces.",
  *check({ changes, before, after, circle }) {
    for (const change of changes) {
      for (const live of governedBy(change, after)) {
        const old = before.get(live.stored.key);
        // What this merge writes has been tried by the sync itself.
        if (!old || old.stored !== live.stored || !live.stored.tracking) continue;
        const found = objectionsTo(after, live);
        const known = found.length ? objectionsTo(before, old) : [];
        const [first] = found.filter(
          ({ objection }) => !known.some((other) => isSameObjection(objection, other.objection)),
        );
        if (!first) continue;
        const owner = code(circle.application(live.stored.tracking.application)?.name ?? "");
        const effect = first.toPods
          ? "keeps its running pods, but no new one is admitted"
          : "stays, but could not be created again, and an edit may be refused";
        yield {
          resource: live.stored,
          key: objectionKey(first.objection),
          title: `${named(change.manifest)} refuses what is deployed`,
          message: `${named(live.stored)} of ${owner} ${effect}. ${quoted(first.objection)}`,
          location: change.manifest.origin,
        };
      }
    }
  },
};
