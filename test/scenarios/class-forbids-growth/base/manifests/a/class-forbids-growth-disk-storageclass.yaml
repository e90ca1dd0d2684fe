apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: class-forbids-growth-disk
provisioner: example.com/lab
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: false
