apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: list-overwritten, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/list-overwritten.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: list-overwritten}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
  ignoreDifferences:
    - {group: list-overwritten.example.com, kind: Widget, jqPathExpressions: ['.spec.parts[].weight']}
