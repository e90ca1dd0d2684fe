apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: daemon-set-waits-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/daemon-set-waits.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: daemon-set-waits-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
