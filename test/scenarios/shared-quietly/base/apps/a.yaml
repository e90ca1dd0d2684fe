apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shared-quietly-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/shared-quietly.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: shared-quietly-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
