apiVersion: v1
kind: ConfigMap
metadata:
  name: guest
  namespace: project-in-time-b
data:
  main: one
