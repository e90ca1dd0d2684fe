apiVersion: lua-no-end.example.com/v1
kind: Widget
metadata:
  name: one
spec:
  parts: [{name: a}]
