apiVersion: v1
kind: ConfigMap
metadata:
  name: odd
  annotations:
    argocd.argoproj.io/hook: Presync
    helm.sh/hook: post-upgrade
data:
  main: one
