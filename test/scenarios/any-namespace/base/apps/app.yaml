apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: any-namespace
  namespace: any-namespace-team
spec:
  project: any-namespace
  source:
    repoURL: https://git.example.com/acme/any-namespace.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: any-namespace
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
