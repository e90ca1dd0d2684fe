apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: weight-on-resource-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/weight-on-resource.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: weight-on-resource-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
