apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: class-forbids-growth-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/class-forbids-growth.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: class-forbids-growth-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
