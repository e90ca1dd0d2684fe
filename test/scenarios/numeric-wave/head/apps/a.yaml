apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: numeric-wave-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/numeric-wave.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: numeric-wave-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
