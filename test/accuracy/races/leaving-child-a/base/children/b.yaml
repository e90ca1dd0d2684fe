apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: leaving-child-a-b
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/leaving-child-a.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: leaving-child-a-b
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
