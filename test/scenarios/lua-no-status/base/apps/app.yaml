apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: lua-no-status, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/lua-no-status.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: lua-no-status}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
