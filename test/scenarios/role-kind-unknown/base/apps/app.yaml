apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: role-kind-unknown
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/role-kind-unknown.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: role-kind-unknown
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    automated:
      prune: true
