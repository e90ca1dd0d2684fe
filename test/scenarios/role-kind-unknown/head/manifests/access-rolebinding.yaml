apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: access
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Clusterrole
  name: edit
subjects:
- kind: ServiceAccount
  name: default
  namespace: role-kind-unknown
