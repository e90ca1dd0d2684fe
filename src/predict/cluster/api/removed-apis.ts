/** The Kubernetes minor version that stopped serving each API version, with the kinds that went at another time. */
const REMOVED: Readonly<Record<string, number>> = {
  "admissionregistration.k8s.io/v1beta1/MutatingWebhookConfiguration": 22,
  "admissionregistration.k8s.io/v1beta1/ValidatingWebhookConfiguration": 22,
  "apiextensions.k8s.io/v1beta1": 22,
  "apiregistration.k8s.io/v1beta1": 22,
  "apps/v1beta1": 16,
  "apps/v1beta2": 16,
  "autoscaling/v2beta1": 25,
  "autoscaling/v2beta2": 26,
  "batch/v1beta1": 25,
  "batch/v2alpha1": 21,
  "certificates.k8s.io/v1beta1/CertificateSigningRequest": 22,
  "coordination.k8s.io/v1beta1/Lease": 22,
  "discovery.k8s.io/v1beta1": 25,
  "events.k8s.io/v1beta1": 25,
  "extensions/v1beta1": 16,
  "extensions/v1beta1/Ingress": 22,
  "flowcontrol.apiserver.k8s.io/v1beta1": 26,
  "flowcontrol.apiserver.k8s.io/v1beta2": 29,
  "flowcontrol.apiserver.k8s.io/v1beta3": 32,
  "networking.k8s.io/v1beta1/Ingress": 22,
  "networking.k8s.io/v1beta1/IngressClass": 22,
  "node.k8s.io/v1beta1": 25,
  "policy/v1beta1": 25,
  "rbac.authorization.k8s.io/v1beta1": 22,
  "scheduling.k8s.io/v1beta1": 22,
  "storage.k8s.io/v1beta1/CSIDriver": 22,
  "storage.k8s.io/v1beta1/CSINode": 22,
  "storage.k8s.io/v1beta1/CSIStorageCapacity": 27,
  "storage.k8s.io/v1beta1/StorageClass": 22,
  "storage.k8s.io/v1beta1/VolumeAttachment": 22,
};

export function removedIn(apiVersion: string, kind: string): number | undefined {
  if (!apiVersion.includes("/")) return undefined;
  return REMOVED[`${apiVersion}/${kind}`] ?? REMOVED[apiVersion];
}
