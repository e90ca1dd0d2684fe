apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: autoscaler-in-time-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/autoscaler-in-time.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: autoscaler-in-time-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
