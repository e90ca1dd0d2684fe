apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
secrets:
  - kind: Secret
