apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  resource.customizations.health.lua-no-library.example.com_Widget: |
    return {status = "Healthy", message = string.lower(obj.kind)}
