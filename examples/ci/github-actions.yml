# Save as .github/workflows/syncplan.yml, and require the check `syncplan`.
# Set the variable SYNCPLAN_PACKAGE to the URL of your `npm pack` tarball, or to a git URL.
name: syncplan

on:
  pull_request:
    # `edited` covers a change of target branch.
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: syncplan-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  syncplan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Plan
        # Installed outside the checkout, whose .npmrc is the pull request's to write.
        working-directory: ${{ runner.temp }}
        run: npx --yes --package "$SYNCPLAN_PACKAGE" syncplan ci --repo "$GITHUB_WORKSPACE"
        env:
          SYNCPLAN_PACKAGE: ${{ vars.SYNCPLAN_PACKAGE }}
          GITHUB_TOKEN: ${{ github.token }}
