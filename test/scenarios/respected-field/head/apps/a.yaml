apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: respected-field-a
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/respected-field.git
    targetRevision: main
    path: manifests/a
  destination:
    server: https://kubernetes.default.svc
    namespace: respected-field-a
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
      - RespectIgnoreDifferences=true
  ignoreDifferences:
    - group: apps
      kind: Deployment
      jqPathExpressions:
        - .spec.replicas
