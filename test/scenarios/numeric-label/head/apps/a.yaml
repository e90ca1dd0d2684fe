apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: numeric-label-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/numeric-label.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: numeric-label-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
