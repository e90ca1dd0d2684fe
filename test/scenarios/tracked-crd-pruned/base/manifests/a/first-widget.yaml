apiVersion: tracked-crd-pruned.example.com/v1
kind: Widget
metadata:
  name: first
spec:
  size: 1
  shape: round
