apiVersion: v1
kind: ConfigMap
metadata:
  name: x
data:
  main: one
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: old
data:
  main: one
