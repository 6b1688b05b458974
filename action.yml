name: Triggerfish plugin scan
description: Scans Triggerfish plugins, annotates the pull request with their findings and changes, writes SARIF, and fails if a plugin is rejected.

inputs:
  paths:
    description: Plugins, or directories with plugins below them, one per line.
    default: .
  strict:
    description: Set to true to also fail a plugin whose manifest or exports have problems.
    default: "false"
  policy:
    description: The policy file. On a pull request, one in the repository is read from the base revision.
    default: ""
  fail-on-more:
    description: Set to true to also fail a pull request in which a plugin asks for more than it did.
    default: "false"
  sarif-file:
    description: Where to write the SARIF report.
    default: triggerfish.sarif

outputs:
  sarif-file:
    description: The SARIF report, which is written even when the step fails.
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build the scanner
      shell: bash
      run: go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$RUNNER_TEMP/triggerfish-action/" ./cmd/triggerfish
    - name: Scan
      id: scan
      shell: bash
      env:
        SCAN_PATHS: ${{ inputs.paths }}
        SCAN_STRICT: ${{ inputs.strict }}
        SCAN_POLICY: ${{ inputs.policy }}
        SCAN_FAIL_ON_MORE: ${{ inputs.fail-on-more }}
        SCAN_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        SCAN_PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        SCAN_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        paths=()
        while read -r path; do
          if [[ -n $path ]]; then paths+=("$path"); fi
        done <<<"${SCAN_PATHS//$'\r'/}"
        read -r sarif_file <<<"$SCAN_SARIF_FILE"
        mkdir -p -- "$(dirname -- "$sarif_file")"
        echo "sarif-file=$sarif_file" >>"$GITHUB_OUTPUT"
        flags=(--format github --sarif-file="$sarif_file" --strict="$SCAN_STRICT")
        read -r policy <<<"$SCAN_POLICY"
        if [[ -n $policy ]]; then flags+=(--policy="$policy"); fi
        # The event's base can be older than the one that GitHub merged with. In any merge but GitHub's, the author chose the parents.
        if [[ -n $SCAN_PULL_REQUEST_HEAD && $(git rev-parse HEAD 2>/dev/null) == "$GITHUB_SHA" ]]; then
          # A shallow clone hides the parents from all but cat-file. The header ends at the first empty line.
          read -r first others <<<"$(git cat-file -p HEAD | LC_ALL=C sed -n '1,/^$/s/^parent //p' | xargs)"
          if [[ $others == "$SCAN_PULL_REQUEST_HEAD" ]]; then SCAN_BASE=$first; fi
        fi
        if [[ -n $SCAN_BASE ]]; then
          # The diff has a partial clone fetch the files that differ, which the scanner will not.
          has_base() { git diff --shortstat --end-of-options "$SCAN_BASE" HEAD -- >/dev/null 2>&1; }
          has_base || git fetch --quiet --no-tags --depth=1 --end-of-options origin "$SCAN_BASE" || true
          if has_base || [[ $SCAN_FAIL_ON_MORE != false || -n $policy${TRIGGERFISH_POLICY:-}${TRIGGERFISH_DATA_DIR:-} ]]; then
            flags+=(--base="$SCAN_BASE" --fail-on-more="$SCAN_FAIL_ON_MORE")
          else
            echo "::warning title=triggerfish::The base revision could not be fetched, so no changes are shown."
          fi
        fi
        "$RUNNER_TEMP/triggerfish-action/triggerfish" plugin scan "${flags[@]}" -- "${paths[@]}"
