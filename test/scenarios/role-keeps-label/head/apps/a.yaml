apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: role-keeps-label-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/role-keeps-label.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: role-keeps-label-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - ServerSideApply=true
