apiVersion: v1
kind: ConfigMap
metadata:
  name: guest
  namespace: namespace-in-later-wave-extra
data:
  main: one
