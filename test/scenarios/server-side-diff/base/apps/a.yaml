apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: server-side-diff-a
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=true
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/server-side-diff.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: server-side-diff-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
