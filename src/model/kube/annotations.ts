/** What kubectl and Argo CD write on an object as they apply it. */
export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
export const TRACKING_ID = "argocd.argoproj.io/tracking-id";
