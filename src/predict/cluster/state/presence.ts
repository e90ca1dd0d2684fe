import { at, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { groupKind, type Ref, refKey, splitApiVersion } from "../../../model/kube/ref.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import { isSlip } from "../../../util/nearest.ts";
import type { Unserved } from "../api/api.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState } from "./cluster.ts";
import type { Product } from "./facts.ts";
import { namespaceRef } from "./facts.ts";

/** What Git does not declare may still exist, unless this change brings it in or a sync has deleted it. */
export type Presence = "present" | "absent" | "unknown";

/** What `maker` puts in its namespace under this name: itself, or an operator's work. */
function productOf({ facts }: ClusterState, maker: Manifest, wanted: Ref): Product | undefined {
  const { kind, name } = wanted;
  if (maker.ref.group !== wanted.group || maker.ref.kind !== kind || maker.ref.name !== name) {
    return facts.kinds.productsOf(maker).find((product) => product.kind === kind && product.name === name);
  }
  const keys = ["data", "stringData", "binaryData"].flatMap((field) => Object.keys(objectAt(maker.object, field)));
  const isFilledLater = stringAt(maker.object, "type") === "kubernetes.io/service-account-token";
  return { kind, name, keys: isFilledLater ? undefined : keys };
}

/** The manifests among `makers` that yield `ref`, with `key` in it as far as they tell. */
export function providersOf(cluster: ClusterState, makers: readonly Manifest[], ref: Ref, key?: string): Manifest[] {
  return makers.filter((maker) => {
    const product = productOf(cluster, maker, ref);
    return product && (key === undefined || !product.keys || product.keys.includes(key));
  });
}

/** Whether a workload of the target branch needs it. That branch is taken to work, so it must exist. */
function wasNeeded({ facts }: ClusterState, ref: Ref, key: string | undefined): boolean {
  return facts
    .baselineIn(ref.namespace)
    .some(
      ({ content }) =>
        content.mentions(ref.name) &&
        referencesOf(content.object()).some(
          (reference) =>
            reference.kind === ref.kind &&
            reference.name === ref.name &&
            !reference.optional &&
            (!key || reference.key === key),
        ),
    );
}

/** The names of all that is of the same kind in its namespace, operators' work included. */
export function namesBeside(cluster: ClusterState, ref: Ref): string[] {
  return cluster.inNamespace(ref.namespace).flatMap(({ stored }) => {
    if (stored.is(groupKind(ref))) return stored.ref.name;
    return cluster.facts.kinds.productsOf(stored).flatMap(({ kind, name }) => (kind === ref.kind ? name : []));
  });
}

/** The keys of a Secret or a ConfigMap, as far as Git tells them. */
export function keysOf(cluster: ClusterState, ref: Ref): string[] {
  return cluster.inNamespace(ref.namespace).flatMap(({ stored }) => productOf(cluster, stored, ref)?.keys ?? []);
}

/** An operator that we do not know usually names its work after its custom resource, or is told the name. */
function mayBeMadeBy({ facts }: ClusterState, maker: Manifest, ref: Ref): boolean {
  if (facts.api.isBuiltIn(maker.ref) || !facts.kinds.hasUnknownProducts(maker.ref)) return false;
  const delimited = (name: string): string => `-${name.replaceAll(".", "-")}-`;
  const isNamed =
    delimited(ref.name).includes(delimited(maker.ref.name)) ||
    JSON.stringify(maker.object).includes(JSON.stringify(ref.name));
  return isNamed && referencesOf(maker.object).every(({ name }) => name !== ref.name);
}

/** Whether an object, or one key of it, is in its namespace now. The strongest evidence comes first. */
export function presenceOf(cluster: ClusterState, ref: Ref, key?: string): Presence {
  const { facts } = cluster;
  const own = cluster.get(ref);
  if (own && !own.terminating && providersOf(cluster, [own.stored], ref, key).length) return "present";
  const live = cluster.inNamespace(ref.namespace).flatMap(({ stored, terminating }) => (terminating ? [] : [stored]));
  const isAmong = (makers: readonly Manifest[], wantedKey: string | undefined): boolean =>
    providersOf(cluster, makers, ref, wantedKey).length > 0;
  if (isAmong(live, key)) return "present";

  // It was there, and a sync has deleted it or taken the key out.
  if (cluster.get(ref)?.terminating || isAmong(cluster.deletedIn(ref.namespace), key)) return "absent";
  if (isAmong(facts.baselineIn(ref.namespace), key)) return "absent";

  // If we hold the object, only its key is in question.
  const lacksOnlyKey = isAmong(live, undefined);
  const missingKey = lacksOnlyKey ? key : undefined;
  if ((facts.exists(ref) && !lacksOnlyKey) || wasNeeded(cluster, ref, missingKey)) return "present";

  // This change brings it in, and no sync has applied it yet.
  if (isAmong(facts.declaredIn(ref.namespace), missingKey)) return "absent";

  // With live access, we would have seen it if it existed.
  if (lacksOnlyKey ? facts.isObserved(ref.namespace) : facts.isWhollyObserved(ref.namespace)) return "absent";
  const mayBeMade = !lacksOnlyKey && live.some((maker) => mayBeMadeBy(cluster, maker, ref));
  return mayBeMade && !isSlip(ref.name, namesBeside(cluster, ref)) ? "present" : "unknown";
}

/** What the merge result declares in a namespace, and what a sync has deleted there. */
export function knownIn(cluster: ClusterState, namespace: string): Manifest[] {
  return [...cluster.facts.declaredIn(namespace), ...cluster.deletedIn(namespace)];
}

/** As `presenceOf`, for a cluster-scoped object. No operator is taken to make one. */
export function clusterPresenceOf(cluster: ClusterState, ref: Ref): Presence {
  const key = refKey(ref);
  const live = cluster.get(key);
  if (live) return live.terminating ? "absent" : "present";
  const isIt = (manifest: Manifest): boolean => manifest.key === key;
  if (cluster.deletedIn("").some(isIt)) return "absent";
  if (cluster.facts.exists(ref)) return "present";
  return cluster.facts.declaredIn("").some(isIt) ? "absent" : "unknown";
}

export function namespacePresence(cluster: ClusterState, name: string): Presence {
  const presence = clusterPresenceOf(cluster, namespaceRef(name));
  // OpenShift brings dozens of its own.
  return presence === "unknown" && name.startsWith("openshift-") ? "present" : presence;
}

/** For a kind whose CRD an operator makes, such as a Gatekeeper constraint: its template, if that is yet to come. */
function missingTemplate(cluster: ClusterState, { ref }: Manifest): Unserved | undefined {
  const { facts } = cluster;
  const template = facts.api.isBuiltIn(ref)
    ? undefined
    : facts.declaredIn("").find((one) => facts.kinds.defines(one, ref));
  const isMissing = template && !cluster.get(template.key) && !facts.exists(template.ref) && !facts.usesKind(ref);
  return isMissing ? { why: "crd-missing", crd: template.ref } : undefined;
}

/** A custom resource whose CRD is not in Git is taken to be served. */
export function whyUnserved(cluster: ClusterState, manifest: Manifest): Unserved | undefined {
  const { api } = cluster.facts;
  const declared = api.crdOf(manifest.ref);
  if (!declared) return api.whyUnserved(manifest) ?? missingTemplate(cluster, manifest);
  const crd = cluster.get(declared.key)?.stored;
  if (!crd) {
    const isInUse =
      cluster.facts.usesKind(manifest.ref) && !cluster.deletedIn("").some(({ key }) => key === declared.key);
    return isInUse || cluster.facts.exists(declared.ref) ? undefined : { why: "crd-missing", crd: declared.ref };
  }
  const { version } = splitApiVersion(manifest.apiVersion);
  const isServed = listAt(crd.object, "spec", "versions").some(
    (one) => at(one, "name") === version && at(one, "served"),
  );
  return isServed ? undefined : { why: "no-such-version" };
}
