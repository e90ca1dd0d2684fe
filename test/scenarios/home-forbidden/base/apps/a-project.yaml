apiVersion: v1
kind: Namespace
metadata:
  name: home-forbidden-team
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: home-forbidden
  namespace: argocd
spec:
  sourceRepos:
    - "*"
  destinations:
    - server: "*"
      namespace: "*"
  clusterResourceWhitelist:
    - group: "*"
      kind: "*"
  sourceNamespaces:
    - home-forbidden-team
