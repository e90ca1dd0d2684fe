apiVersion: crd-sets-maximum.example.com/v1
kind: Widget
metadata:
  name: first
spec:
  size: 11
  shape: round
