apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: port-in-two-protocols-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/port-in-two-protocols.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: port-in-two-protocols-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
