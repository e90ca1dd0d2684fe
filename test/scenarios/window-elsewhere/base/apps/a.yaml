apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: window-elsewhere-a
  namespace: argocd
spec:
  project: window-elsewhere
  source:
    repoURL: https://git.example.com/acme/window-elsewhere.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: window-elsewhere-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
