apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: leaving-child-c-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/leaving-child-c.git
    targetRevision: main
    path: children
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
