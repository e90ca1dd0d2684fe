apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: confirm-prune-off-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/confirm-prune-off.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: confirm-prune-off-a
  syncPolicy:
    automated:
      prune: false
    syncOptions:
      - CreateNamespace=true
