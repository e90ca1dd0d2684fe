apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: wave-in-time-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/wave-in-time.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: wave-in-time-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
