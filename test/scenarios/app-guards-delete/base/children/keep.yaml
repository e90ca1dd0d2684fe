apiVersion: v1
kind: ConfigMap
metadata:
  name: app-guards-delete-keep
data:
  main: one
