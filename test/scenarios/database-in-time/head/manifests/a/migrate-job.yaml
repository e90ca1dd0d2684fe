apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/sync-wave: "1"
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/migrate:1.0
          env:
            - name: DB_HOST
              value: db
      restartPolicy: Never
