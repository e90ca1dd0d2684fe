apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: project-allows-kind-a
  namespace: argocd
spec:
  project: project-allows-kind
  source:
    repoURL: https://git.example.com/acme/project-allows-kind.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: project-allows-kind-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
