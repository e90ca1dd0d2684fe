apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: project-in-time-a
  namespace: argocd
spec:
  project: project-in-time
  source:
    repoURL: https://git.example.com/acme/project-in-time.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: project-in-time-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
