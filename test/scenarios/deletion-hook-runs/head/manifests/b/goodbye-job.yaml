apiVersion: batch/v1
kind: Job
metadata:
  name: goodbye
  annotations:
    argocd.argoproj.io/hook: PreDelete
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/goodbye:1.0
      restartPolicy: Never
