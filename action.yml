name: skill-audit
description: Find the destructive steps in Claude Code skills that nothing really stops.
branding:
  icon: shield
  color: red

inputs:
  paths:
    description: Projects, skills folders or Markdown files to audit, one a line.
    default: .
  fail-on:
    description: The lowest severity that fails the step. One of error, warning, note and never.
    default: warning
  baseline:
    description: A file of accepted findings, made by `skill-audit --write-baseline`.
    default: ""
  upload-sarif:
    description: "Upload the findings to code scanning. Needs the permission `security-events: write`."
    default: "true"
  category:
    description: The code scanning category. Give each use within one workflow its own.
    default: skill-audit

outputs:
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.audit.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Identify this version
      id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        digest=$(find Cargo.toml Cargo.lock src rules -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"

    - name: Restore the binary
      id: cache
      uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/skill-audit/bin
        key: skill-audit-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    # Built in the action's folder, so that the audited project's toolchain file and Cargo settings do not apply.
    - name: Build the binary
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --force --path . --root "$RUNNER_TEMP/skill-audit"

    - name: Audit
      id: audit
      shell: bash
      env:
        AUDIT_PATHS: ${{ inputs.paths }}
        AUDIT_FAIL_ON: ${{ inputs.fail-on }}
        AUDIT_BASELINE: ${{ inputs.baseline }}
      run: |
        scan=("$RUNNER_TEMP/skill-audit/bin/skill-audit" scan)
        if [[ -n "$AUDIT_BASELINE" ]]; then scan+=("--baseline=$AUDIT_BASELINE"); fi
        paths=(--)
        while IFS= read -r path; do
          if [[ -n "$path" ]]; then paths+=("$path"); fi
        done <<< "$AUDIT_PATHS"

        sarif="$RUNNER_TEMP/skill-audit-$RANDOM.sarif"
        "${scan[@]}" --format=sarif --output="$sarif" --fail-on=never "${paths[@]}"
        echo "sarif-file=$sarif" >> "$GITHUB_OUTPUT"
        "${scan[@]}" --format=github --fail-on="$AUDIT_FAIL_ON" "${paths[@]}"

    - name: Upload to code scanning
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.audit.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@5595ccaf912efad79be6eef63a5619ff05969be3 # v4.37.6
      with:
        sarif_file: ${{ steps.audit.outputs.sarif-file }}
        category: ${{ inputs.category }}
