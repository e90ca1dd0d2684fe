apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: window-elsewhere
  namespace: argocd
spec:
  sourceRepos:
    - "*"
  destinations:
    - server: "*"
      namespace: window-elsewhere*
  clusterResourceWhitelist:
    - group: "*"
      kind: "*"
  syncWindows:
    - kind: deny
      schedule: "* * * * *"
      duration: 1h
      namespaces:
        - other
