apiVersion: batch/v1
kind: Job
metadata:
  name: fail
  annotations:
    argocd.argoproj.io/hook: SyncFail
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/fail:1.0
      restartPolicy: Never
