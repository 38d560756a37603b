# Downloads one of the paper's large data sets, prints its counts beside Table 2's, and runs its
# grid. A hosted runner stops long before a large grid ends, so start it again or re-run its job:
# it resumes from a cache, which GitHub keeps for a week after its last use.
name: full data

on:
  workflow_dispatch:
    inputs:
      data:
        type: choice
        options: [amazon-men, amazon-phones, amazon-women, ml-10m]
      target:
        type: choice
        options: [duple-full, recf-full]

permissions:
  contents: read

jobs:
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    # Two runs of one grid would start from the same cache, and only the later one's would be resumed.
    concurrency: ${{ inputs.data }}-${{ inputs.target }}
    env:
      DATA: ${{ inputs.data }}
      TARGET: ${{ inputs.target }}
      RECORDS: records-${{ inputs.data }}-${{ inputs.target }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - run: make .venv/.installed
      - uses: actions/cache/restore@v6
        with:
          path: records
          key: ${{ env.RECORDS }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ${{ env.RECORDS }}-
      - run: .venv/bin/duple-lite reproduce "$TARGET" --data "$DATA" --jobs 2 --out records
        timeout-minutes: 330
      # A cache cannot be overwritten, so each attempt saves under a key of its own.
      - if: always()
        uses: actions/cache/save@v6
        with:
          path: records
          key: ${{ env.RECORDS }}-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: ${{ env.RECORDS }}-${{ github.run_attempt }}
          path: records
