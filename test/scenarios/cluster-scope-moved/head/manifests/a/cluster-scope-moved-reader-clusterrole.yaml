apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cluster-scope-moved-reader
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
