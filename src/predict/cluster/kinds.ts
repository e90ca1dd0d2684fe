export const CRD = "apiextensions.k8s.io/CustomResourceDefinition";
export const NAMESPACE = "/Namespace";
export const CLAIM = "/PersistentVolumeClaim";
export const JOB = "batch/Job";
export const DEPLOYMENT = "apps/Deployment";
export const STATEFUL_SET = "apps/StatefulSet";
export const ROLLOUT = "argoproj.io/Rollout";
export const AUTOSCALER = "autoscaling/HorizontalPodAutoscaler";

/** The kinds that start pods as soon as they are applied. A CronJob does not. */
export const RUNS_PODS: ReadonlySet<string> = new Set([
  DEPLOYMENT,
  STATEFUL_SET,
  ROLLOUT,
  JOB,
  "apps/DaemonSet",
  "apps/ReplicaSet",
  "/Pod",
]);

/** Well-known cluster-scoped custom kinds whose names do not give their scope away. */
const CLUSTER_SCOPED: ReadonlySet<string> = new Set([
  "cilium.io/CiliumBGPAdvertisement",
  "cilium.io/CiliumBGPClusterConfig",
  "cilium.io/CiliumBGPPeerConfig",
  "cilium.io/CiliumClusterwideNetworkPolicy",
  "cilium.io/CiliumL2AnnouncementPolicy",
  "cilium.io/CiliumLoadBalancerIPPool",
  "karpenter.sh/NodePool",
  "kueue.x-k8s.io/ResourceFlavor",
  "pkg.crossplane.io/Provider",
  "policy/PodSecurityPolicy",
  "snapshot.storage.k8s.io/VolumeSnapshotContent",
  "templates.gatekeeper.sh/ConstraintTemplate",
]);

/** For a custom resource whose CRD is not in Git. */
export function looksClusterScoped(group: string, kind: string): boolean {
  return CLUSTER_SCOPED.has(`${group}/${kind}`) || /^Cluster[A-Z]|.Class$/.test(kind);
}
