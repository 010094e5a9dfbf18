name: bythebook
description: Check that a running HTTP service does what its README says

inputs:
  target:
    description: The target file. Without one, the reference server is checked.
    default: ""
  arguments:
    description: Further arguments of `bythebook check`, separated by white space.
    default: ""
  reports:
    description: The folder for report.xml, report.json and report.html.
    default: bythebook-reports

runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      env:
        TARGET: ${{ inputs.target }}
      run: cargo install --locked ${TARGET:+--no-default-features} --path "$GITHUB_ACTION_PATH/tools/cli"
    - name: Check
      shell: bash
      env:
        TARGET: ${{ inputs.target }}
        ARGUMENTS: ${{ inputs.arguments }}
        REPORTS: ${{ inputs.reports }}
      run: |
        read -rd '' -a arguments <<<"$ARGUMENTS" || true
        bythebook check ${TARGET:+--target "$TARGET"} "${arguments[@]}" --markdown "$GITHUB_STEP_SUMMARY" \
          --junit "$REPORTS/report.xml" --json "$REPORTS/report.json" --html "$REPORTS/report.html"
