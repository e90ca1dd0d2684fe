apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: manual-parent-adds-b
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/manual-parent-adds.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: manual-parent-adds-b
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
