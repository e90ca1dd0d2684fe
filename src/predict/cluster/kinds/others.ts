import type { Kind } from "./kind.ts";

const IMMUTABLE: Readonly<Record<string, string[]>> = {
  "apps/ControllerRevision": ["data"],
  "discovery.k8s.io/EndpointSlice": ["addressType"],
  "networking.k8s.io/IngressClass": ["spec.controller"],
  "networking.k8s.io/IPAddress": ["spec.parentRef"],
  "node.k8s.io/RuntimeClass": ["handler"],
  "resource.k8s.io/ResourceClaim": ["spec"],
  "resource.k8s.io/ResourceClaimTemplate": ["spec"],
  "scheduling.k8s.io/PriorityClass": ["value", "preemptionPolicy"],
  "storage.k8s.io/CSIDriver": ["spec.attachRequired", "spec.volumeLifecycleModes"],
  "storage.k8s.io/CSIStorageCapacity": ["nodeTopology", "storageClassName"],
  "storage.k8s.io/StorageClass": ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
  "storage.k8s.io/VolumeAttachment": ["spec"],
  "storage.k8s.io/VolumeAttributesClass": ["driverName", "parameters"],
};

/** The built-in kinds of which we know only their immutable fields. */
export const otherKinds: readonly Kind[] = Object.entries(IMMUTABLE).map(([groupKind, fields]) => ({
  groupKind,
  immutable: () => fields,
}));
