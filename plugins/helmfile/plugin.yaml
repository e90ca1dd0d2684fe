apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: helmfile
spec:
  discover:
    fileName: ./helmfile.y*ml*
  generate:
    command: [sh, -c]
    args:
      - |
        set -eu
        set -- --quiet --environment "${ARGOCD_ENV_HELMFILE_ENVIRONMENT:-default}"
        [ -z "$ARGOCD_APP_NAMESPACE" ] || set -- "$@" --namespace "$ARGOCD_APP_NAMESPACE"
        [ -z "${ARGOCD_ENV_HELMFILE_SELECTOR:-}" ] || set -- "$@" --selector "$ARGOCD_ENV_HELMFILE_SELECTOR"
        exec helmfile "$@" template --include-crds --kube-version "$KUBE_VERSION" \
          --args "--api-versions=$KUBE_API_VERSIONS"
