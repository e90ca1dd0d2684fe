apiVersion: lua-no-library.example.com/v1
kind: Widget
metadata:
  name: one
spec:
  parts: [{name: a}]
