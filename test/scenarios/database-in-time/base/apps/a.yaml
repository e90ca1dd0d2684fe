apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: database-in-time-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/database-in-time.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: database-in-time-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
