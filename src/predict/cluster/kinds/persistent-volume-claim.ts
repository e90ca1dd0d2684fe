import type { Json, JsonObject, Path } from "../../../model/json.ts";
import { at, stringAt } from "../../../model/json.ts";
import { ASSIGNED } from "../../../model/kube/admission.ts";
import { parseQuantity } from "../../../model/kube/quantity.ts";
import { kindPlace } from "../../../model/kube/reach.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { withFieldIfUnset } from "../../../model/path.ts";
import { CLAIM } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";
import { clusterPresenceOf } from "../state/presence.ts";
import { bindingModeOf, claimsOf, STORAGE_CLASS, storageClassRef } from "../state/storage.ts";
import type { WaitReason } from "../state/wait.ts";
import type { Kind } from "./kind.ts";
import { type Link, namedLinks, oftenBeyondGit } from "./link.ts";
import { missingReferences } from "./workload.ts";

/** A pod reaches the scheduler, which binds its claims, once its account and all its claims exist. */
function isScheduled(cluster: ClusterState, workload: Manifest, claim: Ref): boolean {
  if (!claimsOf(workload).includes(claim.name) || !cluster.facts.kinds.runsPods(workload)) return false;
  return [...missingReferences(cluster, workload)].every(
    ({ cause, likely }) =>
      likely || cause.type !== "reference" || !["ServiceAccount", "PersistentVolumeClaim"].includes(cause.target.kind),
  );
}

function* bindingWaits({ stored: claim }: LiveObject, cluster: ClusterState): Generator<WaitReason> {
  const name = stringAt(claim.object, "spec", "volumeName");
  const volume = { group: "", kind: "PersistentVolume", namespace: "", name: name ?? "" };
  if (name && clusterPresenceOf(cluster, volume) === "absent")
    yield { cause: { type: "storage", target: volume }, likely: false };
  if (name || at(claim.object, "spec", "storageClassName") === "") return;
  const neighbours = cluster.inNamespace(claim.ref.namespace).map(({ stored }) => stored);
  const named = storageClassRef(claim);
  if (named && clusterPresenceOf(cluster, named) === "absent") {
    yield { cause: { type: "storage", target: named }, likely: false };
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

export const STORAGE_REQUEST: Path = ["spec", "resources", "requests", "storage"];

/** By how much an update grows a claim: negative if it shrinks. */
export function growthOf(live: JsonObject, next: JsonObject): bigint {
  const old = parseQuantity(at(live, ...STORAGE_REQUEST));
  const wanted = parseQuantity(at(next, ...STORAGE_REQUEST));
  return old === undefined || wanted === undefined ? 0n : wanted - old;
}

export function claimUsage(claim: Json): [string, Json | undefined][] {
  const byClass = `${stringAt(claim, "spec", "storageClassName")}.storageclass.storage.k8s.io`;
  const storage = at(claim, ...STORAGE_REQUEST);
  return [
    ["requests.storage", storage],
    [`${byClass}/requests.storage`, storage],
    [`${byClass}/persistentvolumeclaims`, 1],
  ];
}

/** Classes and volumes often come with the cluster. */
function links(claim: Manifest): Link[] {
  const all = [
    ...namedLinks(claim, "spec.storageClassName", STORAGE_CLASS, ""),
    ...namedLinks(claim, "spec.volumeName", "/PersistentVolume", ""),
  ];
  return oftenBeyondGit(all.filter(({ target }) => target.type === "object" && target.ref.name !== ASSIGNED));
}

export const persistentVolumeClaim: Kind = {
  groupKind: CLAIM,
  reads: () => [kindPlace(STORAGE_CLASS)],
  links,
  immutable(live) {
    const isBound = at(live, "spec", "volumeName") !== undefined;
    return [
      {
        within: "spec",
        except: isBound ? ["resources.requests.storage", "volumeAttributesClassName"] : ["volumeName"],
      },
    ];
  },
  *validateUpdate(live, next) {
    if (growthOf(live, next) < 0n) yield { type: "immutable", path: STORAGE_REQUEST, detail: "cannot shrink" };
  },
  assignOnCreate: (object) => withFieldIfUnset(object, ["spec", "storageClassName"], ASSIGNED),
  assignWhenHealthy: (object) => withFieldIfUnset(object, ["spec", "volumeName"], ASSIGNED),
  quotaUsage: claimUsage,
  waits: bindingWaits,
  // Completed pods hold a claim too.
  holders: ({ ref }, cluster) =>
    cluster.inNamespace(ref.namespace).flatMap(({ pods }) => (pods && claimsOf(pods).includes(ref.name) ? [pods] : [])),
  destroys: () => "its data",
};
