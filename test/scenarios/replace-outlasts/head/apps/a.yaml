apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: replace-outlasts-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/replace-outlasts.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: replace-outlasts-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
