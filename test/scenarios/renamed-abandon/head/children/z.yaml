apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: renamed-abandon-z
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/renamed-abandon.git
    targetRevision: main
    path: manifests/z
  destination:
    server: https://kubernetes.default.svc
    namespace: renamed-abandon-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
