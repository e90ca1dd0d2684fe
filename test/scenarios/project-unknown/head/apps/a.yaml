apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: project-unknown-a
  namespace: argocd
spec:
  project: nowhere
  source:
    repoURL: https://git.example.com/acme/project-unknown.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: project-unknown-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
