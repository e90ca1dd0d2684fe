apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: csa-null-value-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/csa-null-value.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: csa-null-value-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
