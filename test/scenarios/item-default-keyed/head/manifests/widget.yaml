apiVersion: item-default-keyed.example.com/v1
kind: Widget
metadata:
  name: one
spec:
  parts: [{name: a}]
