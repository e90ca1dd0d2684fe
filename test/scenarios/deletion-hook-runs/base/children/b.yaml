apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: deletion-hook-runs-b
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/deletion-hook-runs.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: deletion-hook-runs-b
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
