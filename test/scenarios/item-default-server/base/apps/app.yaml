apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: item-default-server, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/item-default-server.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: item-default-server}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
