apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cluster-scope-moved-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/cluster-scope-moved.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: cluster-scope-moved-new
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
