apiVersion: v1
kind: ConfigMap
metadata:
  name: c
data:
  main: one
