apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: hook-key-removed-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/hook-key-removed.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: hook-key-removed-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
