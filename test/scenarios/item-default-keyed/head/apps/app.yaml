apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: item-default-keyed, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/item-default-keyed.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: item-default-keyed}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
