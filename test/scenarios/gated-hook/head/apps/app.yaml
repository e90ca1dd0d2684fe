apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: gated-hook
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/gated-hook.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: gated-hook
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    automated:
      prune: true
