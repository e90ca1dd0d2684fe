import { isHook, syncPhases } from "../../../model/argocd/hooks.ts";
import type { Json, JsonObject } from "../../../model/json.ts";
import { at, equal, listAt, objectAt } from "../../../model/json.ts";
import type { AdmissionAnswer, AdmissionQuestion, HeldObject, Objection } from "../../../model/kube/admission.ts";
import { mayHaveNodePorts, nodePortsOf, SERVICE_ADDRESS } from "../../../model/kube/admission.ts";
import { labelsOf } from "../../../model/kube/labels.ts";
import { differsOnlyInImages, isImageAt, podSpecPath } from "../../../model/kube/pods.ts";
import { refOf } from "../../../model/kube/ref.ts";
import { withField, withFieldIfUnset } from "../../../model/path.ts";
import type { Manifest } from "../api/manifest.ts";
import { asSent, heldObject } from "../state/answers.ts";
import type { ClusterState } from "../state/cluster.ts";
import { namespaceRef } from "../state/facts.ts";
import type { AdmissionOperation } from "./kyverno.ts";
import type { Policies } from "./policies.ts";
import { policiesFor } from "./policies.ts";
import type { UsageAdjustment } from "./quota-usage.ts";
import { withUsage } from "./quota-usage.ts";

const QUOTA = "/ResourceQuota";
/** A policy that asks who writes gets a guess from us. */
const ASKS_WHO = /userInfo|authorizer|"(subjects|clusterRoles|roles)":|serviceAccountName\s*\}\}/;

export interface Trial {
  manifest: Manifest;
  verb: AdmissionQuestion["verb"];
  stored?: Manifest;
  usage: UsageAdjustment;
  modelRefuses?: boolean;
  /** For a pod or a claim: the workload that would make it. */
  madeBy?: Manifest;
}

export interface TrialResult extends AdmissionAnswer {
  /** Whether an objection rests on something that Git does not say. */
  isDoubtful: (objection: Objection) => boolean;
}

function limitsIn(cluster: ClusterState, namespace: string, kind: string): Manifest[] {
  return namespace ? cluster.inNamespace(namespace, kind).map(({ stored }) => stored) : [];
}

/**
 * The namespace's labels, the LimitRanges and the CRD that bear on an object. Quotas are left out, as their usage
 * changes.
 */
function rulesOn(cluster: ClusterState, { ref }: Manifest): (Json | undefined)[] {
  const limitRanges = limitsIn(cluster, ref.namespace, "/LimitRange").map(({ object }) => object);
  return [
    labelsOf(cluster.get(namespaceRef(ref.namespace))?.stored.object),
    limitRanges,
    cluster.crdOf(ref)?.content.hash,
  ];
}

function hasPolicies({ builtIn, kyverno }: Policies): boolean {
  return builtIn.length > 0 || kyverno.length > 0;
}

/** Whether a policy, or a change to the namespace or the CRD, could refuse a write that the target branch got through. */
export function isGoverned(cluster: ClusterState, manifest: Manifest, operation: AdmissionOperation): boolean {
  return (
    hasPolicies(policiesFor(cluster, manifest, operation)) ||
    !equal(rulesOn(cluster, manifest) as Json, rulesOn(cluster.base, manifest) as Json)
  );
}

/** Lets a write through without asking a program, and records the policies on it that we cannot run. */
export function takeOnTrust(
  cluster: ClusterState,
  manifest: Manifest,
  operation: AdmissionOperation,
  madeBy = manifest,
): [] {
  const { unevaluated } = policiesFor(cluster, manifest, operation);
  if (unevaluated.length) cluster.facts.writes.push({ key: madeBy.key, unevaluated, gaps: [] });
  return [];
}

export function hasQuota(cluster: ClusterState, { ref }: Manifest): boolean {
  return limitsIn(cluster, ref.namespace, QUOTA).length > 0;
}

/** Gives all images one name, so that a later push of a new tag asks the same question and gets the cached answer. */
function withoutImages(object: JsonObject): JsonObject {
  const podSpec = podSpecPath(object);
  if (!podSpec) return object;
  return ["containers", "initContainers"]
    .flatMap((list) => listAt(object, ...podSpec, list).map((_, index) => [...podSpec, list, index, "image"]))
    .filter((path) => isImageAt(object, path))
    .reduce((result, path) => withField(result, path, "image"), object);
}

export function isAsOnTargetBranch(cluster: ClusterState, manifest: Manifest): boolean {
  const baseline = cluster.facts.baselineOf(manifest.key)?.manifest;
  return (
    baseline !== undefined && (manifest.isSameTextAs(baseline) || differsOnlyInImages(baseline.object, manifest.object))
  );
}

function namespaceOf(cluster: ClusterState, name: string): HeldObject {
  const labels = { ...labelsOf(cluster.get(namespaceRef(name))?.stored.object), "kubernetes.io/metadata.name": name };
  const annotations = objectAt(cluster.get(namespaceRef(name))?.stored.object, "metadata", "annotations");
  return heldObject({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels, annotations } });
}

function rivalsForNodePorts(cluster: ClusterState, service: Manifest): Manifest[] {
  const wanted = service.is("/Service") ? nodePortsOf(service.object) : [];
  if (!wanted.length) return [];
  const others = cluster
    .ofKind("/Service")
    .map(({ stored }) => stored)
    .filter(({ key, content }) => key !== service.key && mayHaveNodePorts(content.text()));
  return others.filter(({ object }) => nodePortsOf(object).some((port) => wanted.includes(port)));
}

/** A pod's classes. One that we do not hold is taken to exist and to agree with the pod. */
function classesOf(cluster: ClusterState, pod: Manifest): HeldObject[] {
  const {
    priorityClassName,
    priority = 0,
    preemptionPolicy,
    runtimeClassName,
    overhead,
  } = objectAt(pod.is("/Pod") ? pod.object : {}, "spec");
  const standIns: JsonObject[] = [
    {
      apiVersion: "scheduling.k8s.io/v1",
      kind: "PriorityClass",
      metadata: { name: priorityClassName },
      value: priority,
      preemptionPolicy,
    },
    {
      apiVersion: "node.k8s.io/v1",
      kind: "RuntimeClass",
      metadata: { name: runtimeClassName },
      handler: "runc",
      overhead: overhead && { podFixed: overhead },
    },
  ];
  // Every API server brings the `system-` classes itself.
  const needed = standIns.filter((standIn) => /^(?!system-)[a-z0-9.-]+$/.test(refOf(standIn).name));
  return needed.map((standIn) => {
    const held = cluster.get(refOf(standIn))?.stored;
    return held ? cluster.facts.answers.held(held) : heldObject(standIn);
  });
}

function surroundingsOf(cluster: ClusterState, { manifest, usage }: Trial, policies: Policies): HeldObject[] {
  const { namespace } = manifest.ref;
  const crd = cluster.crdOf(manifest.ref);
  const unchanged = [
    ...(crd ? [crd] : []),
    ...limitsIn(cluster, namespace, "/LimitRange"),
    ...policies.builtIn,
    ...rivalsForNodePorts(cluster, manifest),
  ];
  return [
    ...(namespace ? [namespaceOf(cluster, namespace)] : []),
    ...limitsIn(cluster, namespace, QUOTA).map((quota) => heldObject(withUsage(cluster, quota, usage))),
    ...unchanged.map((one) => cluster.facts.answers.held(one)),
    ...classesOf(cluster, manifest),
  ];
}

/** Argo CD names a hook that has `generateName` after the revision, the phase and the time. */
function named(manifest: Manifest): JsonObject {
  const name = `${manifest.ref.name}0000000-${syncPhases(manifest.annotations)[0]?.toLowerCase()}-1700000000`;
  return isHook(manifest.annotations)
    ? withFieldIfUnset(asSent(manifest), ["metadata", "name"], name)
    : asSent(manifest);
}

function doubtsAbout(cluster: ClusterState, { ref }: Manifest, policies: Policies): TrialResult["isDoubtful"] {
  return ({ by, policy, message, isDoubtful }) => {
    if (isDoubtful || message.includes(SERVICE_ADDRESS)) return true;
    if (by === "validation") {
      // If the target branch has a node port outside the default range too, this cluster must have another range.
      const isOutside = (port: number): boolean => port < 30000 || port > 32767;
      return (
        message.includes("not in the valid range") &&
        cluster.base.ofKind("/Service").some(({ stored }) => nodePortsOf(stored.object).some(isOutside))
      );
    }
    const objects = [...policies.builtIn, ...policies.kyverno].map(({ object }) => object);
    const text = JSON.stringify(
      objects.filter((object) => [at(object, "metadata", "name"), at(object, "spec", "policyName")].includes(policy)),
    );
    const readsUnknownLabels =
      ref.namespace !== "" &&
      !cluster.get(namespaceRef(ref.namespace)) &&
      /namespaceSelector":\{"|namespaceObject/.test(text);
    return (
      policies.mayMutate || (by === "kyverno" && policies.mayBeExempt) || readsUnknownLabels || ASKS_WHO.test(text)
    );
  };
}

/** Puts a write to the real API server and to Kyverno. Undefined until they have answered, or when neither can. */
export function tryWrite(cluster: ClusterState, trial: Trial): TrialResult | undefined {
  const { answers, api, writes } = cluster.facts;
  const { manifest, verb, stored, madeBy = manifest } = trial;
  const policies = policiesFor(cluster, manifest, verb === "delete" ? "DELETE" : stored ? "UPDATE" : "CREATE");
  const isKnownKind = cluster.typeOf(manifest) !== undefined;
  const isServed =
    isKnownKind && answers.hasServer && (manifest.ref.namespace !== "" || !api.isNamespaced(manifest.ref));
  const record = (answer?: AdmissionAnswer): undefined =>
    void writes.push({
      key: madeBy.key,
      askedOf: isServed ? api.version : undefined,
      unevaluated: [...policies.unevaluated, ...(answer?.unevaluated ?? [])],
      gaps: answer?.gaps ?? [],
    });
  if (!isServed && !policies.kyverno.length) return record();
  // Images stay in for a Job, where they are immutable, and where a policy or a CRD's rule may look at them.
  const ignoresImages =
    !answers.asksEverything &&
    !hasPolicies(policies) &&
    (manifest.ref.group === "apps" || (manifest.is("/Pod") && !stored));
  const simplified = (object: JsonObject): JsonObject => (ignoresImages ? withoutImages(object) : object);
  const question = {
    kubernetesVersion: api.version,
    verb,
    object: simplified(named(manifest)),
    stored: stored && simplified(asSent(stored)),
    surroundings: surroundingsOf(cluster, trial, policies),
    kyvernoPolicies: policies.kyverno,
    celKind: policies.celKind,
    isServed,
  };
  const answer = answers.ask(question, trial.modelRefuses ?? false);
  record(answer);
  return answer && { ...answer, isDoubtful: doubtsAbout(cluster, manifest, policies) };
}
