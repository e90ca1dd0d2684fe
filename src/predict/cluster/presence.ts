import { at, listAt } from "../../model/json.ts";
import { type Ref, refKey, splitApiVersion } from "../../model/kube/ref.ts";
import { referencesOf } from "../../model/kube/references.ts";
import type { Manifest } from "../manifest.ts";
import type { Unserved } from "./api.ts";
import type { Cluster } from "./cluster.ts";
import { namespaceRef } from "./facts.ts";
import { productOf } from "./operators.ts";

/** What Git does not declare may still exist, unless this change brings it in or a sync has deleted it. */
export type Presence = "present" | "absent" | "unknown";

/** The manifests among `makers` that yield `ref`, with `key` in it as far as they tell. */
export function providersOf(cluster: Cluster, makers: readonly Manifest[], ref: Ref, key?: string): Manifest[] {
  return makers.filter((maker) => {
    const product = productOf(maker, ref, cluster.facts.operators);
    return product && (key === undefined || !product.keys || product.keys.includes(key));
  });
}

/** The target branch's workloads run, so what they cannot start without is there. */
function wasNeeded({ facts }: Cluster, ref: Ref, key: string | undefined): boolean {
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

/** An operator that we do not know usually names its work after its custom resource, or is told the name. */
function mayBeMadeBy(cluster: Cluster, maker: Manifest, ref: Ref): boolean {
  if (cluster.facts.api.isBuiltIn(maker.ref) || referencesOf(maker.object).length) return false;
  return ref.name.includes(maker.ref.name) || JSON.stringify(maker.object).includes(JSON.stringify(ref.name));
}

export function presenceOf(cluster: Cluster, ref: Ref, key?: string): Presence {
  const { facts } = cluster;
  const live = cluster.inNamespace(ref.namespace).flatMap(({ stored, terminating }) => (terminating ? [] : [stored]));
  const has = (makers: readonly Manifest[], wanted = key): boolean =>
    providersOf(cluster, makers, ref, wanted).length > 0;
  if (has(live)) return "present";
  if (cluster.get(ref)?.terminating || has(cluster.deletedIn(ref.namespace))) return "absent";
  if (has(facts.baselineIn(ref.namespace))) return "absent";
  const isHeld = providersOf(cluster, live, ref).length > 0;
  if ((facts.exists(ref) && !isHeld) || wasNeeded(cluster, ref, isHeld ? key : undefined)) return "present";
  if (providersOf(cluster, facts.declaredIn(ref.namespace), ref, isHeld ? key : undefined).length) return "absent";
  if (isHeld ? facts.isObserved(ref.namespace) : facts.isWhollyObserved(ref.namespace)) return "absent";
  return !isHeld && live.some((maker) => mayBeMadeBy(cluster, maker, ref)) ? "present" : "unknown";
}

/** For an object without a namespace, which no operator stands in for. */
export function clusterPresenceOf(cluster: Cluster, ref: Ref): Presence {
  const [live, key] = [cluster.get(ref), refKey(ref)];
  if (live) return live.terminating ? "absent" : "present";
  const isIt = (manifest: Manifest): boolean => manifest.key === key;
  if (cluster.deletedIn("").some(isIt)) return "absent";
  if (cluster.facts.exists(ref)) return "present";
  return cluster.facts.declaredIn("").some(isIt) ? "absent" : "unknown";
}

export function namespacePresence(cluster: Cluster, name: string): Presence {
  return clusterPresenceOf(cluster, namespaceRef(name));
}

/** A custom resource whose CRD is not in Git is taken to be served. */
export function whyUnserved(cluster: Cluster, manifest: Manifest): Unserved | undefined {
  const { api } = cluster.facts;
  const declared = api.crdOf(manifest.ref);
  if (!declared) return api.whyUnserved(manifest);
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
