apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: managed-elsewhere
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/managed-elsewhere.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: managed-elsewhere
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    automated:
      prune: true
