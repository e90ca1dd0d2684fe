apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: empty-pointer
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/empty-pointer.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: empty-pointer
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    automated:
      prune: true
