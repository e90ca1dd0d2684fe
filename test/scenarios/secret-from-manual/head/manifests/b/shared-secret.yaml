apiVersion: v1
kind: Secret
metadata:
  name: shared
stringData:
  main: canary-value-1
