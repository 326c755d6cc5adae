name: Lineage

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions: {}

concurrency:
  group: lineage-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lineage:
    name: Check the example's lineage
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write # For the comment.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] act and actionlint do not know `$/`.
        with:
          project: examples/shop
          baseline: ci/lineage.json
          page: true
          override-label: lineage-accepted
