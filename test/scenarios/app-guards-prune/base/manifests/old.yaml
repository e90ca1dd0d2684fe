apiVersion: v1
kind: ConfigMap
metadata:
  name: old
data:
  main: one
