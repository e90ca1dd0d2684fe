apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: crd-sets-maximum-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/crd-sets-maximum.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: crd-sets-maximum-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
