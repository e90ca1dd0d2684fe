apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: automation-on-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/automation-on.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: automation-on-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
