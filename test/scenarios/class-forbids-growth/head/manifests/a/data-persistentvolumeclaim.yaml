apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes:
    - ReadWriteOnce
  storageClassName: class-forbids-growth-disk
  resources:
    requests:
      storage: 3Gi
