apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: keyless-item
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/keyless-item.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: keyless-item
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    automated:
      prune: true
