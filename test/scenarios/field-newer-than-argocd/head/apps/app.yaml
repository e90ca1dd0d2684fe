apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: field-newer-than-argocd
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/field-newer-than-argocd.git
    targetRevision: main
    path: manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: field-newer-than-argocd
  syncPolicy:
    syncOptions:
    - CreateNamespace=true
    - ServerSideApply=true
    automated:
      prune: true
