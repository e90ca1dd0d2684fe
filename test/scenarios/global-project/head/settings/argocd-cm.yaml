apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
data:
  globalProjects: |
    - projectName: global-project-common
      labelSelector:
        matchLabels:
          inherits: common
