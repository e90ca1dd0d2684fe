apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: lua-last-step, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/acme/lua-last-step.git", targetRevision: main, path: manifests}
  destination: {server: https://kubernetes.default.svc, namespace: lua-last-step}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [CreateNamespace=true]
