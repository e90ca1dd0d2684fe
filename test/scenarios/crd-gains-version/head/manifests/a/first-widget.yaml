apiVersion: crd-gains-version.example.com/v2
kind: Widget
metadata:
  name: first
spec:
  size: 2
  shape: round
