apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: manual-parent-adds-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/manual-parent-adds.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: manual-parent-adds-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
