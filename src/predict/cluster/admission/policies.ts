import { selectorSchema, selects } from "../../../model/argocd/application-set.ts";
import { matchesGlob } from "../../../model/argocd/glob.ts";
import type { Json } from "../../../model/json.ts";
import { at, listAt, objectAt, stringAt } from "../../../model/json.ts";
import type { HeldObject } from "../../../model/kube/admission.ts";
import { ADMISSION_BINDING, ADMISSION_POLICY } from "../../../model/kube/admission.ts";
import { labelsOf } from "../../../model/kube/labels.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import { groupKind, splitApiVersion } from "../../../model/kube/ref.ts";
import { code } from "../../../model/prose.ts";
import { unique } from "../../../util/group.ts";
import type { Manifest } from "../api/manifest.ts";
import { pluralOf } from "../api/plural.ts";
import { gatekeeperPolicyKinds } from "../operators/gatekeeper.ts";
import { callsOut, KYVERNO_EXCEPTION, KYVERNO_POLICIES, kyvernoApplies } from "../operators/kyverno.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";

/** The admission policies that have a say in one write. */
export interface Policies {
  /** ValidatingAdmissionPolicies, with their bindings and parameters. */
  builtIn: Manifest[];
  kyverno: HeldObject[];
  /** Those that we cannot run, by name. */
  unevaluated: string[];
  /** One of those may change the object before anything validates it. */
  mayMutate: boolean;
}

const WEBHOOKS = [
  "admissionregistration.k8s.io/ValidatingWebhookConfiguration",
  "admissionregistration.k8s.io/MutatingWebhookConfiguration",
  "admissionregistration.k8s.io/MutatingAdmissionPolicy",
];

function* namedKinds(value: Json | undefined): Generator<string> {
  for (const [key, item] of Object.entries(typeof value === "object" && value ? value : {})) {
    if (key === "kinds" || key === "resources") yield* listAt(item).filter((name) => typeof name === "string");
    // A policy's pattern describes the object, and names no kind.
    if (!["validate", "mutate", "generate"].includes(key)) yield* namedKinds(item);
  }
}

/** Whether a policy names the kind anywhere. It may say yes too often: the real program decides. */
export function mayMatch(policy: Manifest, kind: string): boolean {
  const names = [kind, pluralOf(kind)];
  return [...namedKinds(policy.object)].some((pattern) =>
    names.some((name) => matchesGlob(pattern.split("/").at(-1) ?? "", name)),
  );
}

function storedOf(objects: LiveObject[]): Manifest[] {
  return objects.map(({ stored }) => stored);
}

/** A binding's parameters with their CRD. Undefined when it wants some that Git does not hold. */
function parametersOf(cluster: ClusterState, policy: Manifest, binding: Manifest): Manifest[] | undefined {
  const paramKind = at(policy.object, "spec", "paramKind");
  if (!paramKind) return [];
  const kind = {
    group: splitApiVersion(stringAt(paramKind, "apiVersion") ?? "").group,
    kind: stringAt(paramKind, "kind") ?? "",
  };
  const { name, selector } = objectAt(binding.object, "spec", "paramRef");
  const wanted = selectorSchema.safeParse(selector).data;
  const parameters = storedOf(cluster.ofKind(groupKind(kind))).filter(({ ref, object }) =>
    wanted ? selects(wanted, labelsOf(object)) : ref.name === name,
  );
  const crd = cluster.crdOf(kind);
  if (!parameters.length || !(crd || cluster.facts.api.isBuiltIn(kind))) return undefined;
  return crd ? [crd, ...parameters] : parameters;
}

function builtInPolicies(cluster: ClusterState, { ref }: Manifest): Pick<Policies, "builtIn" | "unevaluated"> {
  const policies = storedOf(cluster.ofKind(ADMISSION_POLICY));
  const found = { builtIn: [] as Manifest[], unevaluated: [] as string[] };
  if (!policies.some((policy) => mayMatch(policy, ref.kind))) return found;
  // All of them go along, since the API server takes up to a second to switch to another set.
  for (const binding of storedOf(cluster.ofKind(ADMISSION_BINDING))) {
    const policy = policies.find((one) => one.ref.name === at(binding.object, "spec", "policyName"));
    const parameters = policy && parametersOf(cluster, policy, binding);
    if (parameters) found.builtIn.push(...parameters, policy, binding);
    else if (policy && mayMatch(policy, ref.kind))
      found.unevaluated.push(`ValidatingAdmissionPolicy ${code(policy.ref.name)}, whose parameters are not in Git`);
  }
  return { ...found, builtIn: unique(found.builtIn) };
}

function kyvernoPolicies(cluster: ClusterState, manifest: Manifest): Omit<Policies, "builtIn"> {
  const { answers, api } = cluster.facts;
  const { ref } = manifest;
  const applicable = KYVERNO_POLICIES.flatMap((kind) => storedOf(cluster.ofKind(kind))).filter((policy) =>
    kyvernoApplies(policy, ref, api.isBuiltIn(ref)),
  );
  // Kyverno extends a rule on pods to the workloads that make them.
  const kinds = applicable.length && podSpecOf(manifest.object) ? [ref.kind, "Pod"] : [ref.kind];
  const matching = applicable.filter((policy) => kinds.some((kind) => mayMatch(policy, kind)));
  const offline = matching.filter(callsOut);
  const runnable = applicable.filter((policy) => !callsOut(policy));
  const exceptions = storedOf(cluster.ofKind(KYVERNO_EXCEPTION));
  return {
    kyverno: matching.length > offline.length ? [...runnable, ...exceptions].map((policy) => answers.held(policy)) : [],
    unevaluated: offline.map(
      (policy) => `Kyverno policy ${code(policy.ref.name)}, which reads more than the new object`,
    ),
    mayMutate: offline.some(({ object }) => JSON.stringify(object).includes('"mutat')),
  };
}

function otherPolicies(cluster: ClusterState, { ref }: Manifest): Pick<Policies, "unevaluated" | "mayMutate"> {
  const kinds = [...WEBHOOKS, ...gatekeeperPolicyKinds(cluster)];
  const matching = kinds
    .flatMap((kind) => storedOf(cluster.ofKind(kind)))
    .filter((policy) => mayMatch(policy, ref.kind));
  return {
    unevaluated: matching.map((policy) => `${policy.ref.kind} ${code(policy.ref.name)}`),
    mayMutate: matching.some((policy) => /^mutat/i.test(policy.ref.kind) || policy.ref.group.startsWith("mutations.")),
  };
}

export function policiesFor(cluster: ClusterState, manifest: Manifest): Policies {
  const builtIn = builtInPolicies(cluster, manifest);
  const kyverno = kyvernoPolicies(cluster, manifest);
  const others = otherPolicies(cluster, manifest);
  return {
    builtIn: builtIn.builtIn,
    kyverno: kyverno.kyverno,
    unevaluated: [builtIn, kyverno, others].flatMap(({ unevaluated }) => unevaluated),
    mayMutate: kyverno.mayMutate || others.mayMutate,
  };
}
