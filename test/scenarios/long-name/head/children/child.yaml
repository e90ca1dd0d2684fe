apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: long-name-of-an-application-that-a-set-made-for-a-very-long-branch
  namespace: argocd
  finalizers:
    - resources-finalizer.argocd.argoproj.io
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/long-name.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: long-name
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
