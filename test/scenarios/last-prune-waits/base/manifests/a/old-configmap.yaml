apiVersion: v1
kind: ConfigMap
metadata:
  name: old
  annotations:
    argocd.argoproj.io/sync-wave: "3"
data:
  main: one
