apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: manual-parent-adds-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/manual-parent-adds.git
    targetRevision: main
    path: children
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy: {}
