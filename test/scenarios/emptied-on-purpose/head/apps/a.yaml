apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: emptied-on-purpose-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/emptied-on-purpose.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: emptied-on-purpose-a
  syncPolicy:
    automated:
      prune: true
      allowEmpty: true
    syncOptions:
      - CreateNamespace=true
