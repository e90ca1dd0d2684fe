apiVersion: v1
kind: ConfigMap
metadata:
  name: moving
data:
  main: one
