apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: service-goes-headless-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/service-goes-headless.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: service-goes-headless-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
