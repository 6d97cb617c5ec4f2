name: Gate

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: gate-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  host:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: ci/hosted.sh build/verdicts "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
      - run: ci/consumer.sh
      - run: ci/adoption.sh
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: verdict-host
          path: build/verdicts
          overwrite: true

  checks:
    strategy:
      fail-fast: false
      matrix:
        script: [ci/compile.sh, ci/lint.sh --each]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: bash -c "$SCRIPT"
        env:
          SCRIPT: ${{ matrix.script }}

  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      gpus: ${{ steps.list.outputs.gpus }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: list
        run: echo "gpus=$(tr -d ' \n' <.github/gpus.json)" >>"$GITHUB_OUTPUT"

  gpu:
    needs: plan
    uses: ./.github/workflows/reusable-gate.yml
    permissions:
      actions: read # to see who may approve a fork
      contents: write # for the history; the GPU job keeps only read
    with:
      gpus: ${{ needs.plan.outputs.gpus }}
      history: true
      report: false # the next job adds the host's verdict

  # Make this the required check. A skipped job would satisfy branch protection, so it always runs.
  gate:
    needs: [host, checks, plan, gpu]
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: verdict-*
          path: ${{ runner.temp }}/kernelgate/verdicts
      - uses: ./
        with:
          steps: report
          gpus: ${{ needs.plan.outputs.gpus }}
          job-results: host=${{ needs.host.result }} checks=${{ needs.checks.result }} gpu=${{ needs.gpu.result }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: report
          path: ${{ runner.temp }}/kernelgate/report
          overwrite: true
