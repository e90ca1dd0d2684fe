apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: crd-from-sibling-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/crd-from-sibling.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: crd-from-sibling-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
