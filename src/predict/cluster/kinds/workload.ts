import type { JsonObject, Path } from "../../../model/json.ts";
import { at, equal, numberAt, stringAt } from "../../../model/json.ts";
import { podSpecOf, podSpecPath } from "../../../model/kube/pods.ts";
import type { Reference } from "../../../model/kube/references.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import { formatPath } from "../../../model/path.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";
import { clusterPresenceOf, knownIn, presenceOf, providersOf } from "../state/presence.ts";
import type { WaitReason } from "../state/wait.ts";

export const POD_CLASSES = [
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
    // A host that nothing in Git provides is taken to be outside the cluster.
    if (isHost && !providersOf(cluster, knownIn(cluster, target.namespace), target).length) continue;
    yield {
      cause: { type: "reference", target, reference, undeclared: presence === "unknown" },
      likely: presence === "unknown" || (isHost && !cluster.facts.isObserved(target.namespace)),
    };
  }
}

/** Whether a class surely exists: it is one of the `system-` ones, or the target branch's pods use it. */
function isKnownClass({ facts }: ClusterState, namespace: string, field: string, name: string): boolean {
  const uses = ({ content }: Manifest): boolean =>
    content.mentions(name) && stringAt(podSpecOf(content.object()), field) === name;
  return name.startsWith("system-") || facts.baselineIn(namespace).some(uses);
}

/** Admission refuses a pod whose class does not exist. */
export function* missingClasses(cluster: ClusterState, workload: Manifest): Generator<WaitReason> {
  for (const [field, group, kind] of POD_CLASSES) {
    const name = stringAt(podSpecOf(workload.object), field);
    if (!name) continue;
    const target = { group, kind, namespace: "", name };
    const presence = clusterPresenceOf(cluster, target);
    const undeclared = presence === "unknown";
    if (presence === "present" || (undeclared && isKnownClass(cluster, workload.ref.namespace, field, name))) continue;
    const reference: Reference = { kind, name, optional: false, via: "class" };
    yield { cause: { type: "reference", target, reference, undeclared }, likely: undeclared };
  }
}

/**
 * A likely wait where a new field hands the object to a controller that the cluster may lack. If the target branch has
 * it too, that controller exists.
 */
export function leftToController(cluster: ClusterState, workload: Manifest, path: Path): WaitReason[] {
  const value = at(workload.object, ...path);
  if (value === undefined || equal(value, at(cluster.facts.baselineOf(workload.key)?.manifest.object, ...path)))
    return [];
  return [{ cause: { type: "paused", field: formatPath(path) }, likely: true }];
}

/** Why a workload's new pods do not start. */
export function podWaits({ stored }: LiveObject, cluster: ClusterState): WaitReason[] {
  if (!cluster.facts.kinds.runsPods(stored)) return [];
  return [
    ...missingReferences(cluster, stored),
    ...missingClasses(cluster, stored),
    ...leftToController(cluster, stored, [...(podSpecPath(stored.object) ?? []), "schedulingGates"]),
  ];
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
