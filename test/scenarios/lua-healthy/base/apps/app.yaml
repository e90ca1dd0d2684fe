apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: lua-healthy, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/lua-healthy.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: lua-healthy}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
