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
    - server: "*"
      namespace: project-in-time-b
  clusterResourceWhitelist:
    - group: "*"
      kind: "*"
