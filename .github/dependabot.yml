version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule:
      interval: weekly
    groups:
      minor:
        update-types: [minor, patch]
    ignore:
      # Probot and Fastify bring these in. package.json pins them, as their next versions depend on packages that need
      # Node 22, and an override would not reach those who install the package. Drop the pins with Node 20.
      - dependency-name: "@octokit/auth-app"
      - dependency-name: "@octokit/auth-oauth-*"
      - dependency-name: "@octokit/core"
      - dependency-name: "@octokit/graphql"
      - dependency-name: "@octokit/oauth-methods"
      - dependency-name: "@octokit/request"
      - dependency-name: light-my-request
      # The types are those of the oldest Node that is supported.
      - dependency-name: "@types/node"
        update-types: ["version-update:semver-major"]
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: monthly
