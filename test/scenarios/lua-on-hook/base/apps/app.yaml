apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: lua-on-hook, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/lua-on-hook.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: lua-on-hook}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
