apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: lua-degraded, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/lua-degraded.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: lua-degraded}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
