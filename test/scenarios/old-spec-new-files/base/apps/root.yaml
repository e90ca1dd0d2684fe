apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: old-spec-new-files-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/old-spec-new-files.git
    targetRevision: main
    path: children
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy: {}
