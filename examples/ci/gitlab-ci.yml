# A template to include from .gitlab-ci.yml: see docs/ci.md.
spec:
  inputs:
    package:
      description: The URL of the tarball that `npm pack` makes of syncplan, or a git URL of its repository.
    stage:
      description: One of the pipeline's stages.
      default: test
---
# GitLab gates a merge on the merge request pipeline alone. These rules move your own jobs into that pipeline.
# Without them the jobs would stay in a branch pipeline, and their failure would no longer block.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

# It is not called `syncplan`: GitLab would then refuse the service's status of that name.
syncplan-gate:
  stage: $[[ inputs.stage ]]
  image: node:22
  needs: []
  inherit:
    default: false
  interruptible: true
  rules:
    # Merge request pipelines, merged results and merge trains alike.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    SYNCPLAN_PACKAGE: $[[ inputs.package ]]
  script:
    # Installed outside the checkout, whose .npmrc is the merge request's to write.
    - cd "$(mktemp -d)"
    - >-
      npx --yes --package "${SYNCPLAN_PACKAGE:?}" syncplan ci --repo "$CI_PROJECT_DIR"
      --summary "$CI_PROJECT_DIR/syncplan.md" --html "$CI_PROJECT_DIR/syncplan.html"
  artifacts:
    when: always
    expose_as: syncplan
    paths: [syncplan.html, syncplan.md]
