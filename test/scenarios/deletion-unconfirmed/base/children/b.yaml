apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: deletion-unconfirmed-b
  namespace: argocd
  finalizers:
    - resources-finalizer.argocd.argoproj.io
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/deletion-unconfirmed.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: deletion-unconfirmed-b
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
