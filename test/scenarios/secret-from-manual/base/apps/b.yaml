apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: secret-from-manual-b
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/secret-from-manual.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: secret-from-manual-a
  syncPolicy:
    syncOptions:
      - CreateNamespace=true
