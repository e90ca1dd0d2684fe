apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: generated-name-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/generated-name.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: generated-name-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
