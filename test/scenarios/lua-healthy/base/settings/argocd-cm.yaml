apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  resource.customizations.health.lua-healthy.example.com_Widget: |
    return {status = "Healthy", message = obj.kind}
