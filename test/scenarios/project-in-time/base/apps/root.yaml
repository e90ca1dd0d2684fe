apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: project-in-time-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/project-in-time.git
    targetRevision: main
    path: children
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
