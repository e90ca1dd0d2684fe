apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: secret-key-dropped-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/secret-key-dropped.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: secret-key-dropped-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
