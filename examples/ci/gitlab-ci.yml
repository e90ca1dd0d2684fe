# Add to .gitlab-ci.yml, and turn on "Pipelines must succeed".
# Set the CI/CD variable SYNCPLAN_PACKAGE to the URL of your `npm pack` tarball, or to a git URL.
# For the comment, also set GITLAB_TOKEN (masked) to an access token with the api scope.
# The job is not called `syncplan`: GitLab would then refuse the service's status of that name.
syncplan-gate:
  image: node:22
  interruptible: true
  rules:
    # Merge request pipelines, merged results and merge trains alike.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    # Installed outside the checkout, whose .npmrc is the merge request's to write.
    - cd "$(mktemp -d)"
    - >-
      npx --yes --package "$SYNCPLAN_PACKAGE" syncplan ci --repo "$CI_PROJECT_DIR"
      --summary "$CI_PROJECT_DIR/syncplan.md" --html "$CI_PROJECT_DIR/syncplan.html"
  artifacts:
    when: always
    expose_as: syncplan
    paths: [syncplan.html, syncplan.md]
