apiVersion: v1
kind: Namespace
metadata:
  name: namespace-in-later-wave-extra
  annotations:
    argocd.argoproj.io/sync-wave: "3"
