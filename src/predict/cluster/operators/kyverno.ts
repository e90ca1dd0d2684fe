import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { clusterScopedKind } from "./operator.ts";

export const KYVERNO_CEL = "policies.kyverno.io";

const CEL_KINDS = ["ValidatingPolicy", "MutatingPolicy", "ImageValidatingPolicy"];
const CLUSTER_POLICIES = ["kyverno.io/ClusterPolicy", ...CEL_KINDS.map((kind) => `${KYVERNO_CEL}/${kind}`)];
const NAMESPACED_POLICIES = ["kyverno.io/Policy", ...CEL_KINDS.map((kind) => `${KYVERNO_CEL}/Namespaced${kind}`)];

/** The kinds of policy that have a say in admission. */
export const KYVERNO_POLICIES: readonly string[] = [...CLUSTER_POLICIES, ...NAMESPACED_POLICIES];
export const KYVERNO_EXCEPTIONS: readonly string[] = ["kyverno.io/PolicyException", `${KYVERNO_CEL}/PolicyException`];

export const kyverno: Operator = {
  name: "Kyverno",
  kinds: [
    ...CLUSTER_POLICIES.map((kind): Kind => ({ ...clusterScopedKind(kind), admits: "cluster" })),
    ...NAMESPACED_POLICIES.map((groupKind): Kind => ({ groupKind, admits: "namespace" })),
    // An exception lies in one namespace, and can exempt the objects of any.
    ...KYVERNO_EXCEPTIONS.map((groupKind): Kind => ({ groupKind, admits: "cluster" })),
    ...["GeneratingPolicy", "DeletingPolicy"].map((kind) => clusterScopedKind(`${KYVERNO_CEL}/${kind}`)),
  ],
};
