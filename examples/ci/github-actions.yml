# Save as .github/workflows/syncplan.yml, and require the check `syncplan`.
# In place of acme/syncplan, name the repository that holds your copy of syncplan.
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
      - uses: acme/syncplan@v0.3.0
