apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: csa-headless-no-more-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/csa-headless-no-more.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: csa-headless-no-more-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
