apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: application-added-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/application-added.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: application-added-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
