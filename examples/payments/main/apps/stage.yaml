apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: payments-api-stage
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/payments.git
    targetRevision: main
    path: chart
    helm:
      releaseName: payments-api
      valueFiles: [values-stage.yaml]
  destination:
    server: https://kubernetes.default.svc
    namespace: payments-stage
  syncPolicy:
    syncOptions: [CreateNamespace=true]
    automated:
      prune: true
