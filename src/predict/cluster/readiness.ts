import { at, listAt, numberAt, stringAt } from "../../model/json.ts";
import { podSpecOf } from "../../model/kube/pods.ts";
import { groupKind, type Ref, splitApiVersion } from "../../model/kube/ref.ts";
import { type Reference, referencesOf } from "../../model/kube/references.ts";
import type { Manifest } from "../manifest.ts";
import type { Cluster, LiveObject } from "./cluster.ts";
import { AUTOSCALER, CLAIM, DEPLOYMENT, JOB, ROLLOUT, RUNS_PODS } from "./kinds.ts";
import { clusterPresenceOf, presenceOf, providersOf } from "./presence.ts";
import { bindingModeOf, claimsOf, holdersOf, storageClassRef } from "./storage.ts";

export type Cause =
  /** `undeclared`: nothing in Git provides it. */
  | { type: "reference"; target: Ref; reference: Reference; undeclared: boolean }
  | { type: "first-consumer" }
  | { type: "storage-class"; target: Ref }
  | { type: "scale-target"; target: Ref }
  | { type: "paused"; field: string }
  | { type: "ailment"; ailment: string }
  | { type: "deletion"; holders: Manifest[] }
  | { type: "confirmation"; option: string };

/** Why an object is not healthy, or not gone. */
export interface Wait {
  resource: Manifest;
  cause: Cause;
  /** Git alone cannot be certain of it. */
  likely: boolean;
  /** After this many seconds the object counts as degraded. */
  deadline?: number;
}

type Reason = Omit<Wait, "resource">;

export function runsPods(manifest: Manifest): boolean {
  return RUNS_PODS.has(groupKind(manifest.ref)) && numberAt(manifest.object, "spec", "replicas") !== 0;
}

function deadlineOf(workload: Manifest, cause: Cause): number | undefined {
  const { object } = workload;
  if (workload.is(DEPLOYMENT) || workload.is(ROLLOUT))
    return numberAt(object, "spec", "progressDeadlineSeconds") ?? 600;
  if (workload.is(JOB) && numberAt(object, "spec", "activeDeadlineSeconds"))
    return numberAt(object, "spec", "activeDeadlineSeconds");
  // A bare Pod that should keep running is degraded as soon as a container cannot be configured.
  const isConfigError = cause.type === "reference" && cause.reference.via.startsWith("env");
  return workload.is("/Pod") && isConfigError && stringAt(podSpecOf(object), "restartPolicy") === "Always"
    ? 0
    : undefined;
}

function knownIn(cluster: Cluster, namespace: string): Manifest[] {
  return [...cluster.facts.declaredIn(namespace), ...cluster.deletedIn(namespace)];
}

function* missingReferences(cluster: Cluster, workload: Manifest): Generator<Reason> {
  for (const reference of referencesOf(workload.object)) {
    if (reference.optional) continue;
    const target = { group: "", kind: reference.kind, namespace: workload.ref.namespace, name: reference.name };
    const presence = presenceOf(cluster, target, reference.key);
    const isHost = reference.via === "host";
    // A host that Git never provides is somewhere else.
    if (presence === "present" || (isHost && !providersOf(cluster, knownIn(cluster, target.namespace), target).length))
      continue;
    const cause: Cause = { type: "reference", target, reference, undeclared: presence === "unknown" };
    const likely = presence === "unknown" || (isHost && !cluster.facts.isObserved(target.namespace));
    yield { cause, likely, deadline: deadlineOf(workload, cause) };
  }
}

const POD_CLASSES = [
  ["priorityClassName", "scheduling.k8s.io", "PriorityClass"],
  ["runtimeClassName", "node.k8s.io", "RuntimeClass"],
] as const;

/** Admission refuses a pod whose class does not exist. Clusters bring many classes, so only a known absence counts. */
function* missingClasses(cluster: Cluster, workload: Manifest): Generator<Reason> {
  for (const [field, group, kind] of POD_CLASSES) {
    const target = { group, kind, namespace: "", name: stringAt(podSpecOf(workload.object), field) ?? "" };
    if (!target.name || clusterPresenceOf(cluster, target) !== "absent") continue;
    const cause: Cause = {
      type: "reference",
      target,
      reference: { kind, name: target.name, optional: false, via: "class" },
      undeclared: false,
    };
    yield { cause, likely: false, deadline: deadlineOf(workload, cause) };
  }
}

/** What keeps the API server from creating a bare Pod at all. A controller would go on trying. */
export function admissionWaits(cluster: Cluster, resource: Manifest): Wait[] {
  if (!resource.is("/Pod")) return [];
  const accounts = [...missingReferences(cluster, resource)].filter(
    ({ cause }) => cause.type === "reference" && cause.reference.via === "serviceAccount",
  );
  return [...accounts, ...missingClasses(cluster, resource)].map((reason) => ({ ...reason, resource, deadline: 0 }));
}

/** A Rollout's first version skips its steps, so only a later one can stop at a pause. */
function pausedBy({ stored, pods }: LiveObject): string | undefined {
  const spec = at(stored.object, "spec");
  if (at(spec, "paused") === true) return "spec.paused";
  if (stored.is(JOB) && at(spec, "suspend") === true) return "spec.suspend";
  if (!stored.is(ROLLOUT) || !pods) return undefined;
  if (at(spec, "strategy", "blueGreen", "autoPromotionEnabled") === false)
    return "spec.strategy.blueGreen.autoPromotionEnabled";
  const step = listAt(spec, "strategy", "canary", "steps").findIndex(
    (one) => at(one, "pause") && at(one, "pause", "duration") === undefined,
  );
  return step < 0 ? undefined : `spec.strategy.canary.steps[${step}].pause`;
}

function* workloadReasons(cluster: Cluster, live: LiveObject): Generator<Reason> {
  const field = pausedBy(live);
  if (field) yield { cause: { type: "paused", field }, likely: false };
  else if (runsPods(live.stored))
    yield* [...missingReferences(cluster, live.stored), ...missingClasses(cluster, live.stored)];
}

/** A pod reaches the scheduler, which binds its claims, once its account and all its claims exist. */
function isScheduled(cluster: Cluster, workload: Manifest, claim: Ref): boolean {
  if (!claimsOf(workload).includes(claim.name) || !runsPods(workload)) return false;
  return [...missingReferences(cluster, workload)].every(
    ({ cause, likely }) =>
      likely || cause.type !== "reference" || !["ServiceAccount", "PersistentVolumeClaim"].includes(cause.target.kind),
  );
}

function* claimReasons(cluster: Cluster, claim: Manifest): Generator<Reason> {
  if (at(claim.object, "spec", "volumeName") || at(claim.object, "spec", "storageClassName") === "") return;
  const neighbours = cluster.inNamespace(claim.ref.namespace).map(({ stored }) => stored);
  const named = storageClassRef(claim);
  if (named && clusterPresenceOf(cluster, named) === "absent") {
    yield { cause: { type: "storage-class", target: named }, likely: false };
    return;
  }
  if (neighbours.some((workload) => isScheduled(cluster, workload, claim.ref))) return;
  const mode = bindingModeOf(cluster, claim);
  if (mode === "Immediate") return;
  const hasOperator = neighbours.some(
    (other) => !cluster.facts.api.isBuiltIn(other.ref) && other.content.mentions(claim.ref.name),
  );
  yield { cause: { type: "first-consumer" }, likely: !mode || hasOperator };
}

function* autoscalerReasons(cluster: Cluster, { object, ref }: Manifest): Generator<Reason> {
  const scaled = at(object, "spec", "scaleTargetRef");
  const { group } = splitApiVersion(stringAt(scaled, "apiVersion") ?? "apps/v1");
  const target = {
    group,
    kind: stringAt(scaled, "kind") ?? "",
    namespace: ref.namespace,
    name: stringAt(scaled, "name") ?? "",
  };
  const isTarget = (other: Manifest): boolean => other.ref.kind === target.kind && other.ref.name === target.name;
  const isKnown = knownIn(cluster, ref.namespace).some(isTarget);
  if (isKnown && !cluster.get(target)) yield { cause: { type: "scale-target", target }, likely: false, deadline: 0 };
}

/** The kinds whose health can depend on other objects. */
export function startsPending(manifest: Manifest): boolean {
  return RUNS_PODS.has(groupKind(manifest.ref)) || manifest.is(CLAIM) || manifest.is(AUTOSCALER);
}

/** Empty once the object is healthy, as far as manifests decide that. */
export function waitsOf(cluster: Cluster, live: LiveObject): Wait[] {
  const resource = live.stored;
  if (live.terminating)
    return [{ resource, cause: { type: "deletion", holders: holdersOf(cluster, resource.ref) }, likely: false }];
  if (live.status !== "pending") return [];
  if (live.ailment) return [{ resource, cause: { type: "ailment", ailment: live.ailment }, likely: true }];
  if (resource.is(CLAIM)) return [...claimReasons(cluster, resource)].map((reason) => ({ resource, ...reason }));
  const reasons = resource.is(AUTOSCALER) ? autoscalerReasons(cluster, resource) : workloadReasons(cluster, live);
  return [...reasons].map((reason) => ({ resource, ...reason }));
}
