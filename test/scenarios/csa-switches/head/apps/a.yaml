apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: csa-switches-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/csa-switches.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: csa-switches-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
