apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: server-side-unknown-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/server-side-unknown.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: server-side-unknown-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - ServerSideApply=true
