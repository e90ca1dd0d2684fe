apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  main: canary-value-1
