# The whole gate, for any repository. docs/github.md shows how to call it.
name: Reusable gate

on:
  workflow_call:
    inputs:
      gpus:
        description: A JSON list of the runners' labels. Each is also a preset, or else the model of the GPU.
        type: string
        required: true
      directory:
        description: The folder of the project's top CMakeLists.txt
        type: string
        default: .
      baselines:
        description: Its baselines folder, for the history
        type: string
        default: baselines
      hosted:
        description: The label of the runners for the jobs that need no GPU
        type: string
        default: ubuntu-24.04
      nightly:
        description: Whether to run the nightly tier too. A scheduled run always does.
        type: boolean
        default: false
      ephemeral:
        description: Whether each GPU job gets a fresh machine, so that the runners need no hook against forks
        type: boolean
        default: false
      report:
        description: Whether to merge and comment here. If not, the caller takes the verdict-* artifacts.
        type: boolean
        default: true
      history:
        description: Whether to add runs on the default branch to the branch kernelgate-history. That needs contents write.
        type: boolean
        default: false

# Only a newer push to a pull request cancels a run. A push, a schedule and a merge queue can share one commit.
concurrency:
  group: kernelgate-${{ github.workflow }}-${{ inputs.directory }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  # For a fork, this job waits until a reviewer of the fork-gpu environment approves. Without such reviewers it
  # fails, and no GPU job starts: see "Forks" in docs/github.md.
  approve:
    if: github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository
    runs-on: ${{ inputs.hosted }}
    timeout-minutes: 5
    environment: fork-gpu
    permissions:
      actions: read # to see the environment's reviewers
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          # Where the workflow is the repository's own, the pull request must not bring the script that admits it.
          ref: ${{ job.workflow_repository == github.repository && github.event.pull_request.base.sha || job.workflow_sha }}
          path: kernelgate
          persist-credentials: false
      - run: kernelgate/ci/require-reviewers.sh fork-gpu
        env:
          GH_TOKEN: ${{ github.token }}

  gpu:
    needs: approve
    # Without a status function, the skipped approval of a branch's own pull request would skip this job too.
    if: ${{ !cancelled() && (needs.approve.result == 'success' || needs.approve.result == 'skipped') }}
    strategy:
      fail-fast: false
      matrix:
        gpu: ${{ fromJSON(inputs.gpus) }}
    runs-on: [self-hosted, "${{ matrix.gpu }}"]
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - if: github.server_url != 'https://github.com' && !endsWith(github.server_url, '.ghe.com')
        run: |
          echo "::error::This workflow cannot run on GitHub Enterprise Server. Use the action, as docs/github.md shows."
          exit 1
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: project
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: kernelgate
          persist-credentials: false
      - uses: ./kernelgate
        with:
          steps: gate
          gpu: ${{ matrix.gpu }}
          directory: project/${{ inputs.directory }}
          ephemeral: ${{ inputs.ephemeral }}
          nightly: ${{ inputs.nightly || github.event_name == 'schedule' }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: verdict-${{ matrix.gpu }}
          path: ${{ runner.temp }}/kernelgate/verdicts
          overwrite: true

  # Make this the required check. A skipped job would satisfy branch protection, so it always runs. It has the
  # caller's permissions, and runs none of the project's code.
  gate:
    needs: gpu
    if: ${{ always() && inputs.report }}
    runs-on: ${{ inputs.hosted }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: kernelgate
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: verdict-*
          path: ${{ runner.temp }}/kernelgate/verdicts
      - uses: ./kernelgate
        with:
          steps: report ${{ github.event.pull_request.head.repo.full_name == github.repository && 'comment' || '' }}
          gpus: ${{ inputs.gpus }}
          job-results: gpu=${{ needs.gpu.result }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: report
          path: ${{ runner.temp }}/kernelgate/report
          overwrite: true

  # A red run belongs in the history too. Like the job above, this has the caller's permissions.
  history:
    needs: gpu
    if: >-
      !cancelled() && inputs.history && (github.event_name == 'schedule' ||
      (github.event_name == 'push' && github.ref_name == github.event.repository.default_branch))
    runs-on: ${{ inputs.hosted }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: project
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: kernelgate
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: verdict-*
          path: ${{ runner.temp }}/kernelgate/verdicts
      - uses: ./kernelgate
        with:
          steps: history
          directory: project/${{ inputs.directory }}
          baselines: ${{ inputs.baselines }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: history
          path: ${{ runner.temp }}/kernelgate/history
          overwrite: true
