apiVersion: v1
kind: Namespace
metadata:
  name: any-namespace-team
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: any-namespace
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
    - any-namespace-team
