import type { JsonObject } from "../../../model/json.ts";
import { at, equal, numberAt, stringAt } from "../../../model/json.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import type { Reference } from "../../../model/kube/references.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";
import { clusterPresenceOf, knownIn, presenceOf, providersOf } from "../state/presence.ts";
import type { WaitReason } from "../state/wait.ts";

const POD_CLASSES = [
  ["priorityClassName", "scheduling.k8s.io", "PriorityClass"],
  ["runtimeClassName", "node.k8s.io", "RuntimeClass"],
] as const;

/** The Secrets, ConfigMaps, claims, accounts and databases that a workload's pods need and may not find. */
export function* missingReferences(cluster: ClusterState, workload: Manifest): Generator<WaitReason> {
  for (const reference of referencesOf(workload.object)) {
    if (reference.optional) continue;
    const target = { group: "", kind: reference.kind, namespace: workload.ref.namespace, name: reference.name };
    const presence = presenceOf(cluster, target, reference.key);
    if (presence === "present") continue;
    const isHost = reference.via === "host";
    // A host that Git never provides is somewhere else.
    if (isHost && !providersOf(cluster, knownIn(cluster, target.namespace), target).length) continue;
    yield {
      cause: { type: "reference", target, reference, undeclared: presence === "unknown" },
      likely: presence === "unknown" || (isHost && !cluster.facts.isObserved(target.namespace)),
    };
  }
}

/** Admission refuses a pod whose class does not exist. Clusters bring many classes, so only a known absence counts. */
export function* missingClasses(cluster: ClusterState, workload: Manifest): Generator<WaitReason> {
  for (const [field, group, kind] of POD_CLASSES) {
    const target = { group, kind, namespace: "", name: stringAt(podSpecOf(workload.object), field) ?? "" };
    if (!target.name || clusterPresenceOf(cluster, target) !== "absent") continue;
    const reference: Reference = { kind, name: target.name, optional: false, via: "class" };
    yield { cause: { type: "reference", target, reference, undeclared: false }, likely: false };
  }
}

/** Why a workload's new pods do not start. */
export function podWaits({ stored }: LiveObject, cluster: ClusterState): WaitReason[] {
  if (!cluster.facts.kinds.runsPods(stored)) return [];
  return [...missingReferences(cluster, stored), ...missingClasses(cluster, stored)];
}

export function pausedBy(field: string): WaitReason[] {
  return [{ cause: { type: "paused", field }, likely: false }];
}

/** For a workload that can be paused. */
export function rolloutWaits(live: LiveObject, cluster: ClusterState): WaitReason[] {
  return at(live.stored.object, "spec", "paused") === true ? pausedBy("spec.paused") : podWaits(live, cluster);
}

export function progressDeadline(object: JsonObject): number {
  return numberAt(object, "spec", "progressDeadlineSeconds") ?? 600;
}

/** New pods are due when the template changes, or when there are to be more. */
export function startsNewPods(live: LiveObject, next: JsonObject): boolean {
  if (stringAt(next, "spec", "updateStrategy", "type") === "OnDelete" && live.pods) return false;
  const spec = at(next, "spec");
  const old = at(live.stored.object, "spec");
  const grows = Number(at(spec, "replicas")) > Number(at(old, "replicas"));
  return grows || ["template", "paused"].some((field) => !equal(at(spec, field), at(old, field)));
}
