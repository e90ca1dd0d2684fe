apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: crd-gains-version-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/crd-gains-version.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: crd-gains-version-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
