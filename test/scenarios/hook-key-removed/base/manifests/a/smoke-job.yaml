apiVersion: batch/v1
kind: Job
metadata:
  name: smoke
  annotations:
    argocd.argoproj.io/hook: PostSync
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/smoke:1.0
          env:
            - name: VALUE_0
              valueFrom:
                configMapKeyRef:
                  name: c
                  key: gone
      restartPolicy: Never
