apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: window-closed-a
  namespace: argocd
spec:
  project: window-closed
  source:
    repoURL: https://git.example.com/acme/window-closed.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: window-closed-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
