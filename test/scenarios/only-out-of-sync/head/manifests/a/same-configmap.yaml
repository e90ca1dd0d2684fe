apiVersion: v1
kind: ConfigMap
metadata:
  name: same
data:
  main: one
