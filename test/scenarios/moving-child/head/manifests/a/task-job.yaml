apiVersion: batch/v1
kind: Job
metadata:
  name: task
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/task:1.0
          env:
            - name: VALUE_0
              valueFrom:
                secretKeyRef:
                  name: late
                  key: main
      restartPolicy: Never
