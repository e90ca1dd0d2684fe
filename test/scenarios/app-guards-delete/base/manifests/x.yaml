apiVersion: v1
kind: ConfigMap
metadata:
  name: x
data:
  main: one
