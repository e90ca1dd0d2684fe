apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: secret-from-manual-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/secret-from-manual.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: secret-from-manual-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
