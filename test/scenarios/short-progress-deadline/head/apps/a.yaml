apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: short-progress-deadline-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/short-progress-deadline.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: short-progress-deadline-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
