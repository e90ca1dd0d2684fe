apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  resource.customizations.health.lua-degraded.example.com_Widget: |
    if obj.status == nil then return {status = "Degraded"} end
    return {status = "Healthy"}
