apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
    spec:
      containers:
        - name: main
          image: example.com/agent:1.0
          env:
            - name: VALUE_0
              valueFrom:
                configMapKeyRef:
                  name: late
                  key: main
