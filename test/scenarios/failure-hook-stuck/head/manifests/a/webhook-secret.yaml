apiVersion: v1
kind: Secret
metadata:
  name: webhook
  annotations:
    argocd.argoproj.io/sync-wave: "1"
stringData:
  main: canary-value-1
