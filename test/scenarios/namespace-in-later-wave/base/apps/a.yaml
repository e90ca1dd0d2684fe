apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: namespace-in-later-wave-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/namespace-in-later-wave.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: namespace-in-later-wave-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
