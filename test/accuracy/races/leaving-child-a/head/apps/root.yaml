apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: leaving-child-a-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/leaving-child-a.git
    targetRevision: main
    path: children
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
