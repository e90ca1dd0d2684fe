apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: class-binds-late-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/class-binds-late.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: class-binds-late-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
