apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: list-respected, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/list-respected.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: list-respected}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true, RespectIgnoreDifferences=true]
  ignoreDifferences:
    - {group: list-respected.example.com, kind: Widget, jqPathExpressions: ['.spec.parts[].weight']}
