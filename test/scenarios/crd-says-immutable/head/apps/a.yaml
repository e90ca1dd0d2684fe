apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: crd-says-immutable-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/crd-says-immutable.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: crd-says-immutable-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
