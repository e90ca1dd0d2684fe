apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: project-allows-kind-reader
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
