apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: paused-before-hook-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/paused-before-hook.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: paused-before-hook-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
