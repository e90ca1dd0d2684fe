apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: force-server-side-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/force-server-side.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: force-server-side-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - ServerSideApply=true
