name: syncplan
description: Says what Argo CD will do with a pull request, and whether it can be undone.

inputs:
  token:
    description: For the comment. With one that cannot write, as on a fork, the review is in the job summary alone.
    default: ${{ github.token }}
  repo:
    description: The checkout of the pull request.
    default: ${{ github.workspace }}
  html:
    description: A file to write the full report to.
    default: ""

runs:
  using: composite
  steps:
    - name: Install syncplan
      shell: bash
      # From the action's own files and lockfile, so no variable names a package and no .npmrc of the checkout is read.
      working-directory: ${{ github.action_path }}
      run: |
        version=$(node --print 'require("./package.json").version')
        package="$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/syncplan-$version.tgz"
        # A private copy's release cannot be downloaded without a token, so that is built too.
        if [ "$ACTION_REF" = "v$version" ] && curl --fail --silent --show-error --location --retry 2 --output release.tgz "$package"; then
          echo "Using the built release $version."
          tar --extract --gzip --file release.tgz --strip-components 1 package/dist
          npm ci --omit=dev --ignore-scripts --no-audit --no-fund
        else
          echo "Building from source."
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          npm run build
        fi
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - name: Plan
      shell: bash
      run: node "$GITHUB_ACTION_PATH/dist/cli/main.js" ci --repo "$REPO" ${HTML:+--html "$HTML"}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        REPO: ${{ inputs.repo }}
        HTML: ${{ inputs.html }}
