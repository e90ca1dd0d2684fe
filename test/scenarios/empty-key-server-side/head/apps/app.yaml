apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: empty-key-server-side
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/empty-key-server-side.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: empty-key-server-side
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    - ServerSideApply=true
    automated:
      prune: true
