apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: class-after-claim-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/class-after-claim.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: class-after-claim-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
