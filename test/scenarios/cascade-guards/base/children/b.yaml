apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cascade-guards-b
  namespace: argocd
  finalizers:
    - resources-finalizer.argocd.argoproj.io
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/cascade-guards.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: cascade-guards-b
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
