apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: old-spec-new-files-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/old-spec-new-files.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: old-spec-new-files-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - ServerSideApply=true
