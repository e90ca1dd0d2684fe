apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: held-claim-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/held-claim.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: held-claim-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
