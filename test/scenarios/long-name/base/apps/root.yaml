apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: long-name-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/long-name.git
    targetRevision: main
    path: children
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
