apiVersion: batch/v1
kind: Job
metadata:
  name: task
spec:
  backoffLimit: 0
  template:
    spec:
      containers:
        - name: main
          image: example.com/task:1.01
      restartPolicy: Never
