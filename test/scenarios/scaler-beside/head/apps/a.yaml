apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: scaler-beside-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/scaler-beside.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: scaler-beside-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
