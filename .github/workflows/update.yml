name: Update baselines

on:
  workflow_dispatch:
    inputs:
      gpu:
        description: The preset, which is also the runner's label
        required: true
      reason:
        description: Why slowdowns are accepted, such as the driver upgrade
      filter:
        description: Only benchmarks that match, such as scale/*
      beside:
        description: Keep the old driver's baselines beside the new ones
        type: boolean
      accept_drift:
        description: Reset best times where the drift is past its limit
        type: boolean

permissions:
  contents: read

concurrency:
  group: update-${{ inputs.gpu }}

jobs:
  measure:
    runs-on: [self-hosted, "${{ inputs.gpu }}"]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Accepting here only writes the runner's copy. Merging the pull request is the acceptance.
      - run: >-
          ci/update.sh "$GPU" --yes --markdown report.md ${REASON:+--reason "$REASON"} ${FILTER:+--filter "$FILTER"}
          ${BESIDE:+--beside} ${ACCEPT_DRIFT:+--accept-drift}
        env:
          GPU: ${{ inputs.gpu }}
          REASON: ${{ inputs.reason }}
          FILTER: ${{ inputs.filter }}
          BESIDE: ${{ inputs.beside || '' }}
          ACCEPT_DRIFT: ${{ inputs.accept_drift || '' }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: update
          path: |
            baselines
            report.md
          if-no-files-found: error
          overwrite: true

  # On a hosted runner, so that no self-hosted one ever holds a write token.
  propose:
    needs: measure
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to push the branch
      pull-requests: write # to open the pull request
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: update
          path: ${{ runner.temp }}/update
      - run: ci/propose-update.sh "$RUNNER_TEMP/update" "baselines/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
        env:
          GH_TOKEN: ${{ github.token }}
