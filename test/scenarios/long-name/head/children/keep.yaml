apiVersion: v1
kind: ConfigMap
metadata:
  name: long-name-keep
data:
  main: one
