apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: volume-too-late
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/volume-too-late.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: volume-too-late
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    automated:
      prune: true
