apiVersion: v1
kind: ConfigMap
metadata:
  name: guest
  namespace: namespace-from-manual-extra
data:
  main: one
