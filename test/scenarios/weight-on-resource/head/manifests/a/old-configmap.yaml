apiVersion: v1
kind: ConfigMap
metadata:
  name: old
  annotations:
    helm.sh/hook: crd-install
data:
  main: one
