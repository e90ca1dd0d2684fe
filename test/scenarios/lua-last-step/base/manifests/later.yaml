apiVersion: v1
kind: ConfigMap
metadata:
  name: later
data: {release: "1"}
