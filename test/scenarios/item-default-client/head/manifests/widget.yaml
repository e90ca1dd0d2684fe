apiVersion: item-default-client.example.com/v1
kind: Widget
metadata:
  name: one
spec:
  parts: [{name: a}]
