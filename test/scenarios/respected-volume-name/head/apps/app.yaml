apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: respected-volume-name
  namespace: argocd
  annotations: {argocd.argoproj.io/compare-options: ServerSideDiff=true}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/respected-volume-name.git", targetRevision: main, path: app}
  destination: {server: "https://kubernetes.default.svc", namespace: respected-volume-name}
  ignoreDifferences:
    - {kind: PersistentVolumeClaim, jqPathExpressions: [.spec.volumeName, .spec.resources.requests.storage]}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true, RespectIgnoreDifferences=true]
