# A tag such as v1.2.3 gives a release with the package and the chart, and an image in the repository's registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check the tag
        run: |
          version=$(node --print 'require("./package.json").version')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json says $version."
            exit 1
          fi
          echo "VERSION=$version" >> "$GITHUB_ENV"
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
      - name: Build the package
        run: npm ci --ignore-scripts && npm pack
      - name: Build the chart, with the released image as its default
        run: |
          cp -r deploy/syncplan "$RUNNER_TEMP/chart"
          sed -i "s|^  repository: .*|  repository: $IMAGE|" "$RUNNER_TEMP/chart/values.yaml"
          helm package "$RUNNER_TEMP/chart" --destination "$RUNNER_TEMP"
          # Helm gives it the same name as npm gives the package.
          mv "$RUNNER_TEMP/syncplan-$VERSION.tgz" "syncplan-chart-$VERSION.tgz"
      - name: Build the image
        run: docker build --tag "$IMAGE:$VERSION" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push "$IMAGE:$VERSION"
          gh release create "v$VERSION" "syncplan-$VERSION.tgz" "syncplan-chart-$VERSION.tgz" --verify-tag --title "syncplan $VERSION" \
            --notes "The image is \`$IMAGE:$VERSION\`. [What changed]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/v$VERSION/CHANGELOG.md)."
