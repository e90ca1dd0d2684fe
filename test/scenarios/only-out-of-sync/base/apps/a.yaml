apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: only-out-of-sync-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/only-out-of-sync.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: only-out-of-sync-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - ApplyOutOfSyncOnly=true
