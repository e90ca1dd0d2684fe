apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: payments-api-prod
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/payments.git
    targetRevision: main
    path: chart
    helm:
      releaseName: payments-api
      valueFiles: [values-prod.yaml]
  destination:
    server: https://kubernetes.default.svc
    namespace: payments-prod
  syncPolicy:
    syncOptions: [CreateNamespace=true]
