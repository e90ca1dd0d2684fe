apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: resource-becomes-hook-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/resource-becomes-hook.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: resource-becomes-hook-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
