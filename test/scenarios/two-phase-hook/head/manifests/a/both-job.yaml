apiVersion: batch/v1
kind: Job
metadata:
  name: both
  annotations:
    argocd.argoproj.io/hook: PreSync,PostSync
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/both:1.0
      restartPolicy: Never
