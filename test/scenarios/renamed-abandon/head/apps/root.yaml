apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: renamed-abandon-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/renamed-abandon.git
    targetRevision: main
    path: children
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
