apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: app-guards-delete
  namespace: argocd
  finalizers:
    - resources-finalizer.argocd.argoproj.io
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/app-guards-delete.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: app-guards-delete
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - Delete=false
