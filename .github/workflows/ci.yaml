name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call: # by the release workflow

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: |
            go.sum
            hack/tools/*/go.sum
      # The tests fetch their programs from conda-forge with the first installer on PATH.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - name: Build the image both ways, and run each
        run: |
          make image IMAGE=made:ci ARCHITECTURES=amd64
          docker build --tag built:ci .
          for image in made:ci built:ci; do
            test "$(docker run --rm "$image" --version)" = "manager version $(cat internal/version/VERSION)"
          done
