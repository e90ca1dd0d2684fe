apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: moving-child-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/moving-child.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: moving-child-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
