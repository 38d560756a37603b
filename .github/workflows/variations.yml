# Runs every chapter at other seeds and on a reader's small files, which takes too long for each
# push. This workflow has not run yet.
name: variations

on:
  schedule:
    - cron: "43 4 * * 3"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  variations:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      # The third seed is new each week. The log names it, so a failure can be repeated.
      - run: make variations SEEDS="7 42 $((100 + GITHUB_RUN_NUMBER))"
