# The GitHub app that `syncplan setup` registers, and that `syncplan doctor` compares yours with.
name: syncplan
description: Says what Argo CD will do with a pull request, and whether it can be undone.
public: false

default_permissions:
  checks: write # the status check, its annotations and its re-run button
  contents: read # fetching, and the push event
  issues: read # the issue_comment event, which carries the slash commands
  merge_queues: read # the merge_group event
  metadata: read # a commenter's permission
  pull_requests: write # the comment, and reactions to commands

default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - push
