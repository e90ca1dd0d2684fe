apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: runtime-undeclared
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/runtime-undeclared.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: runtime-undeclared
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    automated:
      prune: true
