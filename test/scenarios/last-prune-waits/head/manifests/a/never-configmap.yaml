apiVersion: v1
kind: ConfigMap
metadata:
  name: never
  annotations:
    argocd.argoproj.io/hook: Skip
data:
  main: one
