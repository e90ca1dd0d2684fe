apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: files, labels: {a: b, c: d}}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: "example.com/web:1.0"}]
      volumes: [{name: files, persistentVolumeClaim: {claimName: files}}]
