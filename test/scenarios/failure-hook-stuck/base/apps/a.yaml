apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: failure-hook-stuck-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/failure-hook-stuck.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: failure-hook-stuck-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
