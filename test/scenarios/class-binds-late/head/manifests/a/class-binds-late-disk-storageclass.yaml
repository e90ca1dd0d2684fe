apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: class-binds-late-disk
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
provisioner: example.com/lab
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
