apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: project-allows-kind
  namespace: argocd
spec:
  sourceRepos:
    - "*"
  destinations:
    - server: "*"
      namespace: project-allows-kind*
  clusterResourceWhitelist:
    - group: ""
      kind: Namespace
    - group: rbac.authorization.k8s.io
      kind: Cluster*
