# The whole gate, for any repository. docs/github.md shows how to call it.
name: Reusable gate

on:
  workflow_call:
    inputs:
      gpus:
        description: A JSON list of the GPUs. Each is a preset, or else a model.
        type: string
        required: true
      runners:
        description: >-
          A JSON object that gives a GPU's runs-on: a label, a list of labels, or an object with group and labels.
          A GPU that it leaves out runs on [self-hosted, GPU].
        type: string
        default: "{}"
      container:
        description: The image that the GPU jobs run in
        type: string
      container-options:
        description: Docker's options for it
        type: string
        default: --gpus all
      setup:
        description: Bash commands to run first, in the project's folder. What they export holds for KernelGate.
        type: string
      cmake-options:
        description: CMake cache variables, with one NAME=VALUE on each line
        type: string
      submodules:
        description: Whether to check out submodules, and theirs
        type: boolean
        default: false
      lfs:
        description: Whether to fetch the files in Git LFS
        type: boolean
        default: false
      ccache:
        description: Whether to compile through ccache, and keep its folder between jobs
        type: boolean
        default: false
      shards:
        description: How many jobs share each GPU's tests
        type: number
        default: 1
      build-runner:
        description: Where to build, so that the GPU jobs only run. It is a label, or any runs-on in JSON.
        type: string
      build-container:
        description: The image to build in, if it is not that of container
        type: string
      build-setup:
        description: The commands for the build runner, if they are not those of setup
        type: string
      build-ephemeral:
        description: Whether each build job gets a fresh machine, so that its runner needs no hook against forks
        type: boolean
        default: false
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
  # fails, and no build or GPU job starts: see "Forks" in docs/github.md.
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

  # An expression cannot count.
  shards:
    if: inputs.shards != 1
    runs-on: ${{ inputs.hosted }}
    timeout-minutes: 5
    permissions: {}
    outputs:
      list: ${{ steps.count.outputs.list }}
    steps:
      - id: count
        run: |
          [[ $SHARDS =~ ^[1-9][0-9]?$ ]] || { echo "::error::shards must be a whole number from 1 to 99."; exit 1; }
          echo "list=[$(seq -s , "$SHARDS")]" >>"$GITHUB_OUTPUT"
        env:
          SHARDS: ${{ inputs.shards }}

  build:
    needs: approve
    # Without a status function, the skipped approval of a branch's own pull request would skip this job too.
    if: ${{ !cancelled() && inputs.build-runner && (needs.approve.result == 'success' || needs.approve.result == 'skipped') }}
    strategy:
      fail-fast: false
      matrix:
        gpu: ${{ fromJSON(inputs.gpus) }}
    runs-on: >-
      ${{ fromJSON((startsWith(inputs.build-runner, '[') || startsWith(inputs.build-runner, '{')) && inputs.build-runner ||
      toJSON(inputs.build-runner)) }}
    container:
      image: ${{ inputs.build-container || inputs.container }} # zizmor: ignore[unpinned-images] the caller chooses it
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
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: kernelgate
          persist-credentials: false
      - run: kernelgate/ci/action.sh git
        env:
          ACTION_LFS: ${{ inputs.lfs }}
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: project
          fetch-depth: 0
          submodules: ${{ inputs.submodules && 'recursive' }}
          lfs: ${{ inputs.lfs }}
          persist-credentials: false
      - uses: ./kernelgate
        with:
          steps: pack
          gpu: ${{ matrix.gpu }}
          directory: project/${{ inputs.directory }}
          setup: ${{ inputs.build-setup || inputs.setup }}
          cmake-options: ${{ inputs.cmake-options }}
          lfs: ${{ inputs.lfs }}
          ccache: ${{ inputs.ccache }}
          ephemeral: ${{ inputs.build-ephemeral }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: pack-${{ matrix.gpu }}
          path: ${{ runner.temp }}/kernelgate/pack
          if-no-files-found: error
          compression-level: 0
          retention-days: 1 # it holds the project's sources and builds
          overwrite: true
      # Under the name of the first GPU job's, which replaces it if a second attempt gets that far.
      - if: failure()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: verdict-${{ matrix.gpu }}
          path: ${{ runner.temp }}/kernelgate/verdicts
          overwrite: true

  gpu:
    needs: [approve, shards, build]
    if: >-
      !cancelled() && (needs.approve.result == 'success' || needs.approve.result == 'skipped') &&
      (inputs.shards == 1 || needs.shards.result == 'success') && (!inputs.build-runner || needs.build.result == 'success')
    strategy:
      fail-fast: false
      matrix:
        gpu: ${{ fromJSON(inputs.gpus) }}
        shard: ${{ fromJSON(needs.shards.result == 'success' && needs.shards.outputs.list || '[1]') }}
    runs-on: ${{ fromJSON(inputs.runners)[matrix.gpu] || fromJSON(format('["self-hosted", {0}]', toJSON(matrix.gpu))) }}
    container:
      image: ${{ inputs.container }} # zizmor: ignore[unpinned-images] the caller chooses it
      options: ${{ inputs.container-options }}
    timeout-minutes: 120
    permissions:
      contents: read
    env:
      # A pack needs no checkout, but a set-up command may read the project's files.
      CHECK_OUT: ${{ !inputs.build-runner || inputs.setup != '' }}
    steps:
      - if: github.server_url != 'https://github.com' && !endsWith(github.server_url, '.ghe.com')
        run: |
          echo "::error::This workflow cannot run on GitHub Enterprise Server. Use the action, as docs/github.md shows."
          exit 1
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: kernelgate
          persist-credentials: false
      - if: env.CHECK_OUT == 'true'
        run: kernelgate/ci/action.sh git
        env:
          ACTION_LFS: ${{ inputs.lfs }}
      - if: env.CHECK_OUT == 'true'
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: project
          fetch-depth: ${{ inputs.build-runner && 1 || 0 }}
          submodules: ${{ inputs.submodules && 'recursive' }}
          lfs: ${{ inputs.lfs }}
          persist-credentials: false
      - if: inputs.build-runner
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: pack-${{ matrix.gpu }}
          path: ${{ runner.temp }}/kernelgate/pack
      - uses: ./kernelgate
        with:
          steps: ${{ inputs.build-runner && 'run' || 'gate' }}
          gpu: ${{ matrix.gpu }}
          shard: ${{ matrix.shard }}/${{ inputs.shards }}
          directory: ${{ env.CHECK_OUT == 'true' && format('project/{0}', inputs.directory) || '.' }}
          setup: ${{ inputs.setup }}
          cmake-options: ${{ inputs.cmake-options }}
          lfs: ${{ inputs.lfs && !inputs.build-runner }}
          ccache: ${{ inputs.ccache && !inputs.build-runner }}
          ephemeral: ${{ inputs.ephemeral }}
          nightly: ${{ inputs.nightly || github.event_name == 'schedule' }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: verdict-${{ matrix.gpu }}${{ matrix.shard != 1 && format('-shard-{0}', matrix.shard) || '' }}
          path: ${{ runner.temp }}/kernelgate/verdicts
          overwrite: true

  # Make this the required check. A skipped job would satisfy branch protection, so it always runs. It has the
  # caller's permissions, and runs none of the project's code. The GPU jobs succeed only if all jobs before them did.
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
