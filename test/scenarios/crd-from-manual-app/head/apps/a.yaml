apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: crd-from-manual-app-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/crd-from-manual-app.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: crd-from-manual-app-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
    retry:
      limit: 0
