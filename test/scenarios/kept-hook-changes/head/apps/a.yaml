apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: kept-hook-changes-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/kept-hook-changes.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: kept-hook-changes-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
