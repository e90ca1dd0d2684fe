apiVersion: v1
kind: ConfigMap
metadata:
  name: d
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
data:
  main: one
