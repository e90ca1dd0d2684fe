apiVersion: lua-on-hook.example.com/v1
kind: Widget
metadata:
  name: one
  annotations: {argocd.argoproj.io/hook: Sync}
spec:
  parts: [{name: a}]
