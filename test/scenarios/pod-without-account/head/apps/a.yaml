apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: pod-without-account-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/pod-without-account.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: pod-without-account-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
