apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: project-drops-source-a
  namespace: argocd
spec:
  project: project-drops-source
  source:
    repoURL: https://git.example.com/acme/project-drops-source.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: project-drops-source-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
