apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: paused-in-last-step-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/paused-in-last-step.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: paused-in-last-step-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
