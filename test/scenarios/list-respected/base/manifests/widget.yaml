apiVersion: list-respected.example.com/v1
kind: Widget
metadata:
  name: one
  annotations: {argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true}
spec:
  parts: [{name: a}]
