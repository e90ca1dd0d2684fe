apiVersion: v1
kind: ConfigMap
metadata:
  name: flags
data:
  main: one
