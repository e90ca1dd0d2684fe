apiVersion: v1
kind: ConfigMap
metadata:
  name: word
  annotations:
    argocd.argoproj.io/sync-wave: first
    helm.sh/hook-weight: "-3"
data:
  main: one
