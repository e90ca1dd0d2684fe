apiVersion: v1
kind: ConfigMap
metadata:
  name: x
  annotations:
    argocd.argoproj.io/sync-options: Prune=confirm
data:
  main: one
