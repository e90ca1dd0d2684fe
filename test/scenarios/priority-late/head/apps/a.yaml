apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: priority-late-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/priority-late.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: priority-late-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
