# For syncplan only: it gives what argocd-vault-plugin would be given, so placeholders stay and no vault is contacted.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: argocd-vault-plugin-kustomize
spec:
  generate:
    command: [kustomize, build, .]
