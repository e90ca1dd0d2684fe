apiVersion: crd-from-manual-app.example.com/v1
kind: Widget
metadata:
  name: first
spec:
  size: 1
  shape: round
