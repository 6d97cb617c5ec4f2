name: save
description: Stands in for actions/cache/save, with folders of this machine. It has no scope for each branch.
inputs:
  path: {description: As in the real one}
  key: {description: As in the real one}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        GIVEN_PATH: ${{ inputs.path }}
        GIVEN_KEY: ${{ inputs.key }}
      run: |
        entry=$HERE/kept/${GIVEN_KEY//\//_}
        mkdir -p "$HERE/kept"
        [[ -e $entry || ! -e $GIVEN_PATH ]] || cp -r "$GIVEN_PATH" "$entry"
