apiVersion: v1
kind: ConfigMap
metadata:
  name: heavy
  annotations:
    helm.sh/hook-weight: "5"
data:
  main: one
