apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: two-phase-hook-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/two-phase-hook.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: two-phase-hook-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
