# Written from Helmwave's source and manual; it has not been run.
# A release without offline_kube_version makes Helmwave read the cluster, and is reported as not checked.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: helmwave
spec:
  discover:
    fileName: ./helmwave.yml*
  generate:
    command: [sh, -c]
    args:
      - |
        set -eu
        [ -z "${ARGOCD_ENV_HELMWAVE_TAGS:-}" ] || export HELMWAVE_TAGS="$ARGOCD_ENV_HELMWAVE_TAGS"
        # Helmwave writes the manifests of each release to a file. Whatever it prints must stay off stdout.
        helmwave build --yml --diff-mode none >&2
        find .helmwave/manifest -type f | sort | while IFS= read -r file; do
          printf '\n---\n'
          cat "$file"
        done
