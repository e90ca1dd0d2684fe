apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: pinned-destination-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/pinned-destination.git
    targetRevision: v1
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: pinned-destination-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
