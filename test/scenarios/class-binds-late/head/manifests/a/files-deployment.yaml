apiVersion: apps/v1
kind: Deployment
metadata:
  name: files
spec:
  selector:
    matchLabels:
      app: files
  template:
    metadata:
      labels:
        app: files
    spec:
      containers:
        - name: main
          image: example.com/files:1.0
          volumeMounts:
            - name: volume-0
              mountPath: /volume-0
      volumes:
        - name: volume-0
          persistentVolumeClaim:
            claimName: data
