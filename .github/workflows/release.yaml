name: Release

on:
  push:
    tags: [v*]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: checks
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ github.ref_name }}
      SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
      DOCS_URL: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.ref_name }}/docs
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check the tag, and name the image
        run: |
          if [[ $VERSION != "$(cat internal/version/VERSION)" ]]; then
            echo "::error::The tag is $VERSION: write that in internal/version/VERSION, and tag that commit."
            exit 1
          fi
          echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}/manager:$VERSION" >>"$GITHUB_ENV"
      # The newest patch has the standard library's fixes. What is published must not come from a cache.
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
          cache: false
      - uses: azure/setup-helm@v4

      - name: Build everything, before anything is published
        run: |
          make image release RELEASE_DIR="$RUNNER_TEMP/ballast-$VERSION"
          hack/release-assets.sh "$RUNNER_TEMP/ballast-$VERSION" "$VERSION" "$RUNNER_TEMP/assets"

      - name: Push the image and the chart
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          make image-push RELEASE_DIR="$RUNNER_TEMP/ballast-$VERSION"
          helm push "$RUNNER_TEMP/assets/ballast-${VERSION#v}.tgz" "oci://$REGISTRY/charts"

      # Last, so that no release names an image that cannot be pulled.
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          prerelease=false
          [[ $VERSION != *-* ]] || prerelease=true
          gh release create "$VERSION" "$RUNNER_TEMP"/assets/* --verify-tag --prerelease="$prerelease" --generate-notes \
            --notes "The image is \`$IMAGE\`, and the chart \`oci://$REGISTRY/charts/ballast\`."
