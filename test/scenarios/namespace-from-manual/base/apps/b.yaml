apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: namespace-from-manual-b
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/namespace-from-manual.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: namespace-from-manual-b
  syncPolicy:
    syncOptions:
      - CreateNamespace=true
