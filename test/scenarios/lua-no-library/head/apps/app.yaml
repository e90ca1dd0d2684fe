apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: lua-no-library, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/lua-no-library.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: lua-no-library}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
