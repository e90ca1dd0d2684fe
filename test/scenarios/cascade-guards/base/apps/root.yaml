apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cascade-guards-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/cascade-guards.git
    targetRevision: main
    path: children
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
