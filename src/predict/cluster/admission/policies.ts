import { selectorSchema, selects } from "../../../model/argocd/application-set.ts";
import { matchesGlob } from "../../../model/argocd/glob.ts";
import type { Json } from "../../../model/json.ts";
import { at, listAt, objectAt, stringAt } from "../../../model/json.ts";
import type { HeldPolicy } from "../../../model/kube/admission.ts";
import { ADMISSION_BINDING, ADMISSION_POLICY } from "../../../model/kube/admission.ts";
import { labelsOf } from "../../../model/kube/labels.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import { groupKind, splitApiVersion } from "../../../model/kube/ref.ts";
import { code } from "../../../model/prose.ts";
import { unique } from "../../../util/group.ts";
import type { Manifest } from "../api/manifest.ts";
import { pluralOf } from "../api/plural.ts";
import { ADMISSION_WEBHOOKS } from "../kinds/admission.ts";
import { gatekeeperPolicyKinds } from "../operators/gatekeeper.ts";
import { KYVERNO_CEL, KYVERNO_EXCEPTIONS, KYVERNO_POLICIES } from "../operators/kyverno.ts";
import { heldObject } from "../state/answers.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";
import type { AdmissionOperation, KyvernoSubject } from "./kyverno.ts";
import { isInForce, mayRefuseOrChange, runnableForm } from "./kyverno.ts";

/** The admission policies that have a say in one write. */
export interface Policies {
  /** ValidatingAdmissionPolicies, with their bindings and parameters. */
  builtIn: Manifest[];
  kyverno: HeldPolicy[];
  celKind?: string;
  /** Those that we cannot run, by name. */
  unevaluated: string[];
  /** One of those may change the object before anything validates it. */
  mayMutate: boolean;
  /** An exception that we cannot run may let the write past Kyverno. */
  mayBeExempt?: boolean;
}

function* namedKinds(value: Json | undefined): Generator<string> {
  for (const [key, item] of Object.entries(typeof value === "object" && value ? value : {})) {
    if (key === "kinds" || key === "resources") yield* listAt(item).filter((name) => typeof name === "string");
    // Skip a rule's body: a key `resources` there is a field of the object, and names no kind.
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
  // Send every policy, not only those that match: the API server takes up to a second to switch to another set.
  for (const binding of storedOf(cluster.ofKind(ADMISSION_BINDING))) {
    const policy = policies.find((one) => one.ref.name === at(binding.object, "spec", "policyName"));
    const parameters = policy && parametersOf(cluster, policy, binding);
    if (parameters) found.builtIn.push(...parameters, policy, binding);
    else if (policy && mayMatch(policy, ref.kind))
      found.unevaluated.push(`ValidatingAdmissionPolicy ${code(policy.ref.name)} (its parameters are not in Git)`);
  }
  return { ...found, builtIn: unique(found.builtIn) };
}

function subjectOf(
  cluster: ClusterState,
  { ref, apiVersion }: Manifest,
  operation: AdmissionOperation,
): KyvernoSubject {
  if (cluster.facts.api.isBuiltIn(ref)) return { operation };
  const plural = stringAt(cluster.crdOf(ref)?.object, "spec", "names", "plural") ?? pluralOf(ref.kind);
  const celKind = ref.namespace ? "PodTemplate" : "PersistentVolume";
  return { operation, custom: { ...splitApiVersion(apiVersion), plural, celKind } };
}

function kyvernoPolicies(
  cluster: ClusterState,
  manifest: Manifest,
  operation: AdmissionOperation,
): Omit<Policies, "builtIn"> {
  const { ref } = manifest;
  const inForce = (kinds: readonly string[]): Manifest[] =>
    kinds.flatMap((kind) => storedOf(cluster.ofKind(kind))).filter((policy) => isInForce(policy, ref.namespace));
  const policies = inForce(KYVERNO_POLICIES);
  if (!policies.length) return { kyverno: [], unevaluated: [], mayMutate: false };
  const subject = subjectOf(cluster, manifest, operation);
  // Kyverno extends a rule on pods to the workloads that make them.
  const kinds = podSpecOf(manifest.object) ? [ref.kind, "Pod"] : [ref.kind];
  const formOf = (policy: Manifest): { policy: Manifest; held?: HeldPolicy; isLeftOut: boolean } =>
    cluster.facts.answers.derived(policy, JSON.stringify([subject, kinds]), () => {
      const { object, isPartial } = runnableForm(policy, subject);
      const isNamed =
        subject.custom && policy.ref.group === KYVERNO_CEL ? true : kinds.some((kind) => mayMatch(policy, kind));
      const held = object && { ...heldObject(object), isNeeded: isNamed && mayRefuseOrChange(policy) };
      return { policy, held, isLeftOut: isPartial && (isNamed || policy.ref.kind === "PolicyException") };
    });
  const forms = policies.map(formOf);
  const exceptions = inForce(KYVERNO_EXCEPTIONS).map(formOf);
  const leftOut = forms.filter(({ isLeftOut }) => isLeftOut).map(({ policy }) => policy);
  return {
    kyverno: forms.some(({ held }) => held) ? [...forms, ...exceptions].flatMap(({ held }) => held ?? []) : [],
    celKind: subject.custom?.celKind,
    unevaluated: leftOut.map((policy) => `Kyverno policy ${code(policy.ref.name)}`),
    mayMutate: leftOut.some(({ object }) => /"mutat(e|ions)":/.test(JSON.stringify(object))),
    mayBeExempt: exceptions.some(({ isLeftOut }) => isLeftOut),
  };
}

function otherPolicies(cluster: ClusterState, { ref }: Manifest): Pick<Policies, "unevaluated" | "mayMutate"> {
  const kinds = [...ADMISSION_WEBHOOKS, ...gatekeeperPolicyKinds(cluster)];
  const matching = kinds
    .flatMap((kind) => storedOf(cluster.ofKind(kind)))
    .filter((policy) => mayMatch(policy, ref.kind));
  return {
    unevaluated: matching.map((policy) => `${policy.ref.kind} ${code(policy.ref.name)}`),
    mayMutate: matching.some((policy) => /^mutat/i.test(policy.ref.kind) || policy.ref.group.startsWith("mutations.")),
  };
}

export function policiesFor(cluster: ClusterState, manifest: Manifest, operation: AdmissionOperation): Policies {
  const builtIn = builtInPolicies(cluster, manifest);
  const kyverno = kyvernoPolicies(cluster, manifest, operation);
  const others = otherPolicies(cluster, manifest);
  return {
    ...kyverno,
    builtIn: builtIn.builtIn,
    unevaluated: [builtIn, kyverno, others].flatMap(({ unevaluated }) => unevaluated),
    mayMutate: kyverno.mayMutate || others.mayMutate,
  };
}
