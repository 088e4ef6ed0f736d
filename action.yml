name: goasan
description: Run the tests that reach unsafe Go or cgo under goasan, and annotate the findings. Set up Go first.
branding:
  icon: shield
  color: green
inputs:
  args:
    description: Flags and packages for goasan check, separated by white space.
    default: ./...
  working-directory:
    description: The folder of the module.
    default: .
  sarif:
    description: Where to write the SARIF report, relative to working-directory.
    default: goasan.sarif
runs:
  using: composite
  steps:
    - name: Build goasan
      shell: bash
      run: go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$RUNNER_TEMP/goasan" ./cmd/goasan
      env:
        GOFLAGS: ''
        GOWORK: 'off'
    - name: goasan check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the shell as variables, so they stay text.
      env:
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
      run: |
        read -r -a args <<<"${ARGS//$'\n'/ }"
        "$RUNNER_TEMP/goasan" check -format github -report "sarif=$SARIF" "${args[@]}"
