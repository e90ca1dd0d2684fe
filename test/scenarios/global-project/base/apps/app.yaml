apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: global-project
  namespace: argocd
spec:
  project: global-project
  source:
    repoURL: https://git.example.com/acme/global-project.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: global-project
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
