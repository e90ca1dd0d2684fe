apiVersion: v1
kind: Secret
metadata:
  name: late
stringData:
  main: canary-value-1
