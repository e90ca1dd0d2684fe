apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  resource.customizations.health.lua-last-step.example.com_Widget: |
    if obj.spec ~= nil then return {status = "Healthy"}
