apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: account-dropped-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/account-dropped.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: account-dropped-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
