# Checks what can break with no change of ours: the publishers' downloads, and the install on
# Windows and macOS. This workflow has not run yet.
name: outside services

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  download:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - run: make .venv/.installed
      - name: Download and read every named data set
        run: |
          names=$(.venv/bin/python -c "from duple_lite.data.named import DATASETS; print(*DATASETS)")
          status=0
          for name in $names; do
            .venv/bin/duple-lite stats "$name" || { echo "::error::$name did not load."; status=1; }
          done
          exit $status

  install:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      # A step for each command, since PowerShell carries on after one that fails.
      - run: python -m tools.install_gensim
      - run: python -m pip install --requirement requirements.txt
      - run: python -m pip install --no-deps --editable .
      - run: python -m tools.build_book 03_bpr
