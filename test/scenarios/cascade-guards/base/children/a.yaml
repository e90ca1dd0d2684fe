apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cascade-guards-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/cascade-guards.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: cascade-guards-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
