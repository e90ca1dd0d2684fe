apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: class-after-claim-disk
provisioner: example.com/lab
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
