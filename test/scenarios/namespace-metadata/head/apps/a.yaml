apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: namespace-metadata-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/namespace-metadata.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: namespace-metadata-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
    managedNamespaceMetadata:
      labels:
        team: two
