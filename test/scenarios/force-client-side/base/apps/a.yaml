apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: force-client-side-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/force-client-side.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: force-client-side-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
