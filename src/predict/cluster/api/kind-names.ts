export const CRD = "apiextensions.k8s.io/CustomResourceDefinition";
export const NAMESPACE = "/Namespace";
export const CLAIM = "/PersistentVolumeClaim";
export const JOB = "batch/Job";
export const DEPLOYMENT = "apps/Deployment";
export const STATEFUL_SET = "apps/StatefulSet";
export const ROLLOUT = "argoproj.io/Rollout";
export const AUTOSCALER = "autoscaling/HorizontalPodAutoscaler";
