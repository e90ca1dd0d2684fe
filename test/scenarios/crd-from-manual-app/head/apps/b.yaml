apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: crd-from-manual-app-b
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/crd-from-manual-app.git
    targetRevision: main
    path: manifests/b
  destination:
    server: https://kubernetes.default.svc
    namespace: crd-from-manual-app-b
  syncPolicy:
    syncOptions:
      - CreateNamespace=true
