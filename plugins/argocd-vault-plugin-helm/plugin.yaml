# For syncplan only: it gives what argocd-vault-plugin would be given, so placeholders stay and no vault is contacted.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: argocd-vault-plugin-helm
spec:
  generate:
    command: [sh, -c]
    args:
      # HELM_ARGS is split into words, as in the makers' definition. The shell does not evaluate it.
      - set -f; exec helm template "$ARGOCD_APP_NAME" --namespace "$ARGOCD_APP_NAMESPACE" ${ARGOCD_ENV_HELM_ARGS:-} .
