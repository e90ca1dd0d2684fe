apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: tracked-crd-pruned-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/tracked-crd-pruned.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: tracked-crd-pruned-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
