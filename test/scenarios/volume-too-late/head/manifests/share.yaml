apiVersion: v1
kind: PersistentVolume
metadata:
  name: volume-too-late
spec:
  capacity:
    storage: 1Gi
  accessModes: [ReadWriteMany]
  storageClassName: ""
  nfs:
    server: nas.example.com
    path: /share
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: share
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ""
  volumeName: volume-too-late
  resources:
    requests:
      storage: 1Gi
