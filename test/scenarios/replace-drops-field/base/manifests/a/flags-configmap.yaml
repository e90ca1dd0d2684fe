apiVersion: v1
kind: ConfigMap
metadata:
  name: flags
  annotations:
    argocd.argoproj.io/sync-options: Replace=true
data:
  main: one
  old: two
