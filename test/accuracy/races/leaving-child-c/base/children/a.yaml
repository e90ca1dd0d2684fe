apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: leaving-child-c-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/leaving-child-c.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: leaving-child-c-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
