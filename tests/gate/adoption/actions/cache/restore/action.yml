name: restore
description: Stands in for actions/cache/restore, with folders of this machine
inputs:
  path: {description: As in the real one}
  key: {description: As in the real one}
  restore-keys: {description: As in the real one}
outputs:
  cache-primary-key:
    description: As in the real one
    value: ${{ inputs.key }}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        GIVEN_PATH: ${{ inputs.path }}
        GIVEN_PREFIX: ${{ inputs.restore-keys }}
      run: |
        newest=$(ls -d -t "$HERE/kept/${GIVEN_PREFIX//\//_}"* 2>/dev/null | head -n 1) || true
        [[ -z $newest ]] || cp -r -T "$newest" "$GIVEN_PATH"
