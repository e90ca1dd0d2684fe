apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: force-in-options-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/force-in-options.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: force-in-options-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - Force=true
