apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: priority-late-high
  annotations:
    argocd.argoproj.io/sync-wave: "1"
value: 10
