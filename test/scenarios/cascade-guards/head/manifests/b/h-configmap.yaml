apiVersion: v1
kind: ConfigMap
metadata:
  name: h
  annotations:
    argocd.argoproj.io/hook: PreSync
data:
  main: one
