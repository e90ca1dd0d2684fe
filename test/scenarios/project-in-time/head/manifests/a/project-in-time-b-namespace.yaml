apiVersion: v1
kind: Namespace
metadata:
  name: project-in-time-b
