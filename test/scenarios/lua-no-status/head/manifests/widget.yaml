apiVersion: lua-no-status.example.com/v1
kind: Widget
metadata:
  name: one
spec:
  parts: [{name: a}]
