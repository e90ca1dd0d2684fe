apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: extraneous-ignored-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/extraneous-ignored.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: extraneous-ignored-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
