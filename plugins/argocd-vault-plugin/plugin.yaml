# For syncplan only: it gives what argocd-vault-plugin would be given, so placeholders stay and no vault is contacted.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: argocd-vault-plugin
spec:
  generate:
    command: [sh, -c]
    args:
      - |
        find . -type f \( -name '*.yaml' -o -name '*.yml' -o -name '*.json' \) | sort | while IFS= read -r file; do
          printf '\n---\n'
          cat "$file"
        done
