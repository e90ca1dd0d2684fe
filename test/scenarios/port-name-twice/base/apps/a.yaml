apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: port-name-twice-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/port-name-twice.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: port-name-twice-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
