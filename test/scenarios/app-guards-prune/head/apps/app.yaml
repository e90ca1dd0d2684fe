apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: app-guards-prune
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/app-guards-prune.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: app-guards-prune
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - Prune=false
