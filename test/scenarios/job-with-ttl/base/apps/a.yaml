apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: job-with-ttl-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/job-with-ttl.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: job-with-ttl-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
