apiVersion: v1
kind: ConfigMap
metadata:
  name: k
  annotations:
    helm.sh/resource-policy: keep
data:
  main: one
