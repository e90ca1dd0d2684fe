apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  main: canary-value-1
  old: canary-value-2
