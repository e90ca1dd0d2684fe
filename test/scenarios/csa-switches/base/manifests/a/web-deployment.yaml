apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: main
          image: example.com/web:1.0
          readinessProbe:
            httpGet:
              port: 80
          env:
            - name: A
              value: x
      volumes:
        - name: v
          configMap:
            name: c
