apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: last-prune-waits-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/last-prune-waits.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: last-prune-waits-a
  syncPolicy:
    automated:
      prune: false
    syncOptions:
      - CreateNamespace=true
