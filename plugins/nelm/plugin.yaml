# Written from Nelm's source; it has not been run.
# It has no discovery rule, since its charts look like Helm's: an Application names it.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: nelm
spec:
  generate:
    command: [sh, -c]
    args:
      - |
        set -euf
        set -- --release "${ARGOCD_ENV_RELEASE_NAME:-$ARGOCD_APP_NAME}" --namespace "$ARGOCD_APP_NAMESPACE"
        for file in ${ARGOCD_ENV_VALUE_FILES:-}; do set -- "$@" --values "$file"; done
        exec nelm chart render "$@" --kube-version "$KUBE_VERSION" --extra-apiversions "$KUBE_API_VERSIONS" \
          --show-crds --no-decrypt-secrets --color-mode off --log-level error .
