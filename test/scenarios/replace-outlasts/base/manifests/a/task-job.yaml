apiVersion: batch/v1
kind: Job
metadata:
  name: task
  annotations:
    argocd.argoproj.io/sync-options: Force=true,Replace=true
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/task:1.0
      restartPolicy: Never
