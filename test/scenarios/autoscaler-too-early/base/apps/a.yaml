apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: autoscaler-too-early-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/autoscaler-too-early.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: autoscaler-too-early-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
