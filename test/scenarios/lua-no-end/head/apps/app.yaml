apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: lua-no-end, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/lua-no-end.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: lua-no-end}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
