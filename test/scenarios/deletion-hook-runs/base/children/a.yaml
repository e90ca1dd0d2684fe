apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: deletion-hook-runs-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/deletion-hook-runs.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: deletion-hook-runs-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
