apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: skip-reconcile
  namespace: argocd
  annotations:
    argocd.argoproj.io/skip-reconcile: "true"
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/skip-reconcile.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: skip-reconcile
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
status:
  sync:
    status: Synced
