import { at, listAt } from "../../../model/json.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Operator } from "./operator.ts";
import { clusterScopedKind } from "./operator.ts";

export const KYVERNO_POLICIES: readonly string[] = [
  "kyverno.io/ClusterPolicy",
  "kyverno.io/Policy",
  "policies.kyverno.io/ValidatingPolicy",
  "policies.kyverno.io/MutatingPolicy",
];
export const KYVERNO_EXCEPTION = "kyverno.io/PolicyException";

/** As Kyverno's chart installs it, its webhook leaves these alone. */
const EXEMPT_NAMESPACES = ["kube-system", "kube-public", "kube-node-lease", "kyverno"];
const CALLS_OUT =
  /"(apiCall|imageRegistry|globalReference|verifyImages)":|"context":\[[^\]]*"configMap":|\b(http|resource|globalContext|image)\.(Get|List|Post|GetMetadata)\(|\boldObject\b/;

export function kyvernoApplies(policy: Manifest, ref: Ref, isBuiltIn: boolean): boolean {
  if (EXEMPT_NAMESPACES.includes(ref.namespace) || at(policy.object, "spec", "admission") === false) return false;
  // Kyverno's CLI runs a CEL policy only on the kinds that it knows.
  if (policy.ref.group === "policies.kyverno.io") return isBuiltIn;
  const actsOnAdmission = listAt(policy.object, "spec", "rules").some(
    (rule) =>
      at(rule, "validate") || at(rule, "verifyImages") || (at(rule, "mutate") && !at(rule, "mutate", "targets")),
  );
  return actsOnAdmission && (!policy.ref.namespace || policy.ref.namespace === ref.namespace);
}

/** It reads the cluster, a registry or a URL, or the old object, which Kyverno's CLI cannot be given. */
export function callsOut({ object }: Manifest): boolean {
  return CALLS_OUT.test(JSON.stringify(object));
}

export const kyverno: Operator = {
  name: "Kyverno",
  kinds: KYVERNO_POLICIES.filter((kind) => kind !== "kyverno.io/Policy").map(clusterScopedKind),
};
