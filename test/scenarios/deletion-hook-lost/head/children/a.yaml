apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: deletion-hook-lost-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/deletion-hook-lost.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: deletion-hook-lost-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
