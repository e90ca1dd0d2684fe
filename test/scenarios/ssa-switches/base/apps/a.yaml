apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ssa-switches-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/ssa-switches.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: ssa-switches-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - ServerSideApply=true
