name: Gate

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: gate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  host:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: ci/hosted.sh build/verdicts "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: verdict-host
          path: build/verdicts
          overwrite: true

  # For a fork, this job waits until a reviewer of the fork-gpu environment approves. Without such reviewers it
  # fails, and no GPU job starts: see "Forks" in docs/github.md.
  approve:
    if: github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    environment: fork-gpu
    permissions:
      actions: read # to see the environment's reviewers
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - run: ci/require-reviewers.sh fork-gpu
        env:
          GH_TOKEN: ${{ github.token }}

  plan:
    needs: approve
    if: ${{ !cancelled() && (needs.approve.result == 'success' || needs.approve.result == 'skipped') }}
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
    # Without a status function, the skipped approval of a branch's own pull request would skip this job too.
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    strategy:
      fail-fast: false
      matrix:
        gpu: ${{ fromJSON(needs.plan.outputs.gpus) }}
    runs-on: [self-hosted, "${{ matrix.gpu }}"]
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      # A push to main has no base, so the baselines judge it.
      - run: ci/gate.sh "$GPU"
        env:
          KERNELGATE_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
          GPU: ${{ matrix.gpu }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: verdict-${{ matrix.gpu }}
          path: build/${{ matrix.gpu }}/kernelgate/verdict.json
          overwrite: true

  # Make this the required check. A skipped job would satisfy branch protection, so it always runs.
  gate:
    needs: [host, gpu]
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
          path: build/verdicts
      - run: ci/report.sh build/verdicts build/report "host=$HOST" "gpu=$GPU"
        env:
          HOST: ${{ needs.host.result }}
          GPU: ${{ needs.gpu.result }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: report
          path: build/report
          overwrite: true
