apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: deleted-hook-needed-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/deleted-hook-needed.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: deleted-hook-needed-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
