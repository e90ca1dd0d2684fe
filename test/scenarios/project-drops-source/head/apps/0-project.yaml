apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: project-drops-source
  namespace: argocd
spec:
  sourceRepos:
    - https://git.example.com/other/*
  destinations:
    - server: "*"
      namespace: project-drops-source*
  clusterResourceWhitelist:
    - group: "*"
      kind: "*"
