apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: window-closed
  namespace: argocd
spec:
  sourceRepos:
    - "*"
  destinations:
    - server: "*"
      namespace: window-closed*
  clusterResourceWhitelist:
    - group: "*"
      kind: "*"
