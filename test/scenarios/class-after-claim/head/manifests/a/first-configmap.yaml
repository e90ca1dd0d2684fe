apiVersion: v1
kind: ConfigMap
metadata:
  name: first
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
data:
  main: one
