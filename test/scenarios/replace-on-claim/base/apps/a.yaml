apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: replace-on-claim-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/replace-on-claim.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: replace-on-claim-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
