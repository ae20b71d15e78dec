# Checks the data of a pull request, and posts how it changes the metrics.
# Copy it to .github/workflows/ in a wordpin project. Set the repository's variable WORDPIN_REQUIREMENT to what pip
# installs wordpin from, such as a git URL with a commit. The corpus is not in git, so the runner needs it at its path.
name: Check the data

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  check:
    runs-on: self-hosted
    # A fork's code must not run where the corpus is.
    if: github.event.pull_request.head.repo.full_name == github.repository
    env:
      DVC_NO_ANALYTICS: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install wordpin
        env:
          REQUIREMENT: ${{ vars.WORDPIN_REQUIREMENT }}
        run: pip install "$REQUIREMENT"
      - name: Read the corpus and run its checks
        run: dvc repro encode
      # The data's figures are from this run. The generator's are those that the branch has committed.
      - name: Post the difference
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          NUMBER: ${{ github.event.pull_request.number }}
          GH_TOKEN: ${{ github.token }}
        run: |
          {
            echo "### Metrics"
            dvc metrics diff "$BASE" --md --targets metrics/*/data.json metrics/*/summary.json
          } > comment.md
          gh pr comment "$NUMBER" --body-file comment.md
