name: Lineage artifact

on:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: lineage-artifact
  cancel-in-progress: false

jobs:
  refresh:
    name: Refresh ci/lineage.json
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # To push the artifact.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: true
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
      - run: pip install --constraint requirements.lock --editable .
      - name: Commit the artifact if it changed
        shell: bash
        env:
          PROJECT: examples/shop
          ARTIFACT: ci/lineage.json
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          # Each attempt starts from the branch's newest commit, so a push that came in between is included, not lost.
          for attempt in 1 2 3 4 5; do
            git fetch --quiet --no-tags origin "$GITHUB_REF"
            git reset --quiet --hard FETCH_HEAD
            lineage-gate extract "$PROJECT" -o "$ARTIFACT"
            git add --force -- "$ARTIFACT"
            if git diff --cached --quiet; then
              echo "$ARTIFACT is current."
              exit 0
            fi
            git commit --quiet --message "Refresh $ARTIFACT"
            git push --quiet origin "HEAD:$GITHUB_REF" && exit 0
            echo "Push $attempt was refused."
          done
          echo "::error::$ARTIFACT could not be pushed. A protected branch needs a token that may push to it."
          exit 1
