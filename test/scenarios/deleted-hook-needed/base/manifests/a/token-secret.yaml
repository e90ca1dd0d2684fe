apiVersion: v1
kind: Secret
metadata:
  name: token
  annotations:
    argocd.argoproj.io/hook: PostSync
    argocd.argoproj.io/hook-delete-policy: HookSucceeded
stringData:
  main: canary-value-1
