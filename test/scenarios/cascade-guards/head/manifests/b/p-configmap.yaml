apiVersion: v1
kind: ConfigMap
metadata:
  name: p
  annotations:
    argocd.argoproj.io/sync-options: Prune=false
data:
  main: one
