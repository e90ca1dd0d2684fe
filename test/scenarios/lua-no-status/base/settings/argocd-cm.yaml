apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  resource.customizations.health.lua-no-status.example.com_Widget: |
    if obj.status.phase == "Ready" then return {status = "Healthy"} end
    return {status = "Progressing"}
