apiVersion: v1
kind: ConfigMap
metadata:
  name: flags
  annotations:
    argocd.argoproj.io/hook: PreSync
data:
  main: one
