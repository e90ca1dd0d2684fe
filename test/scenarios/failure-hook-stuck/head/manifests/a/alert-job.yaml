apiVersion: batch/v1
kind: Job
metadata:
  name: alert
  annotations:
    argocd.argoproj.io/hook: SyncFail
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/alert:1.0
          env:
            - name: VALUE_0
              valueFrom:
                secretKeyRef:
                  name: webhook
                  key: main
      restartPolicy: Never
