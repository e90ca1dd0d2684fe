apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: deletion-unconfirmed-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/deletion-unconfirmed.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: deletion-unconfirmed-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
