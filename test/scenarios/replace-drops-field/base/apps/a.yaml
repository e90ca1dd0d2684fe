apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: replace-drops-field-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/replace-drops-field.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: replace-drops-field-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
