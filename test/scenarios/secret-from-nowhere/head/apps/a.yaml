apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: secret-from-nowhere-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/secret-from-nowhere.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: secret-from-nowhere-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
