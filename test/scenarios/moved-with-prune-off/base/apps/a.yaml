apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: moved-with-prune-off-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/moved-with-prune-off.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: moved-with-prune-off-a
  syncPolicy:
    automated:
      prune: false
    syncOptions:
      - CreateNamespace=true
