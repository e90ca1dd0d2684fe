apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: kind-excluded
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/kind-excluded.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: kind-excluded
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
