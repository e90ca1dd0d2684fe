apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: home-forbidden
  namespace: home-forbidden-team
spec:
  project: home-forbidden
  source:
    repoURL: https://git.example.com/acme/home-forbidden.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: home-forbidden
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
