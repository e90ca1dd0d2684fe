apiVersion: v1
kind: ConfigMap
metadata:
  name: queue
data:
  main: one
