apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: project-in-time
  namespace: argocd
spec:
  sourceRepos:
    - "*"
  destinations:
    - server: "*"
      namespace: project-in-time-a
  clusterResourceWhitelist:
    - group: "*"
      kind: "*"
