apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: forced-unchanged-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/forced-unchanged.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: forced-unchanged-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
