apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: stateful-spelt-out-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/stateful-spelt-out.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: stateful-spelt-out-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
