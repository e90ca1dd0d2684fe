import { at, stringAt } from "../../../model/json.ts";
import { ASSIGNED } from "../../../model/kube/admission.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import { CLAIM } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState } from "./cluster.ts";

export const STORAGE_CLASS = "storage.k8s.io/StorageClass";

export function storageClassRef(claim: Manifest): Ref | undefined {
  const name = stringAt(claim.object, "spec", "storageClassName");
  return name && name !== ASSIGNED ? { group: "storage.k8s.io", kind: "StorageClass", namespace: "", name } : undefined;
}

/** The claim's class, named or default, if we hold it. */
export function storageClassOf(cluster: ClusterState, claim: Manifest): Manifest | undefined {
  const named = storageClassRef(claim);
  if (named) return cluster.get(named)?.stored;
  const isDefault = (storageClass: Manifest): boolean =>
    at(storageClass.object, "metadata", "annotations", "storageclass.kubernetes.io/is-default-class") === "true";
  return cluster
    .inNamespace("", STORAGE_CLASS)
    .map(({ stored }) => stored)
    .find(isDefault);
}

/** From the class, or from a live claim of the same class: the scheduler marks those that waited for it. */
export function bindingModeOf(cluster: ClusterState, claim: Manifest): string | undefined {
  const storageClass = storageClassOf(cluster, claim);
  if (storageClass) return stringAt(storageClass.object, "volumeBindingMode");
  const name = storageClassRef(claim)?.name;
  const marks = cluster
    .inNamespace(claim.ref.namespace, CLAIM)
    .filter(({ stored, managedFields }) => managedFields && name && storageClassRef(stored)?.name === name)
    .map(({ stored }) => stored.annotations);
  if (marks.some((annotations) => "volume.kubernetes.io/selected-node" in annotations)) return "WaitForFirstConsumer";
  return marks.some((annotations) => "volume.kubernetes.io/storage-provisioner" in annotations)
    ? "Immediate"
    : undefined;
}

/** A class that Git does not hold is assumed to allow it. */
export function canGrow(cluster: ClusterState, claim: Manifest): boolean {
  const storageClass = storageClassOf(cluster, claim);
  return !storageClass || at(storageClass.object, "allowVolumeExpansion") === true;
}

export function claimsOf(workload: Manifest): string[] {
  if (!workload.content.mentions("claimName")) return [];
  return referencesOf(workload.object).flatMap(({ kind, name }) => (kind === "PersistentVolumeClaim" ? [name] : []));
}
