apiVersion: v1
kind: Secret
metadata:
  name: s
stringData:
  main: canary-value-1
