apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: deletion-hook-lost-b
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/deletion-hook-lost.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: deletion-hook-lost-b
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
