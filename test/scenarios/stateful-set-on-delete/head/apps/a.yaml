apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: stateful-set-on-delete-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/stateful-set-on-delete.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: stateful-set-on-delete-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
