name: KernelGate
description: Checks CUDA kernels against CPU references, and fails a change that slows them
branding: {icon: shield, color: green}

inputs:
  steps:
    description: >-
      What to do, in order: any of gate, pack, run, review, report, comment, update, propose and history.
      A gate with a base includes the review. pack is the half of a gate that builds, and needs no GPU. run is the other
      half, and needs only the folder pack/ of the results. With no step, it only installs kernelgate and puts it on PATH.
    default: gate report comment
  gpu:
    description: The project's preset, or else the model of the runner's GPU
    default: native
  gpus:
    description: For report, a JSON list of the GPUs whose results must all be there. The default is the one above.
  directory:
    description: The folder of the project's top CMakeLists.txt
    default: .
  baselines:
    description: Its baselines folder
    default: baselines
  base:
    description: The commit that judges the change. With none, the baselines do.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  setup:
    description: Bash commands to run first, in that folder. What they export holds for the steps.
  cmake-options:
    description: For gate, pack and update, CMake cache variables, with one NAME=VALUE on each line
  lfs:
    description: Whether to fetch the base's files from Git LFS
    default: "false"
  ccache:
    description: For gate, pack and update, whether to compile through ccache, and keep its folder between jobs
    default: "false"
  shard:
    description: For gate and run, the share of the tests to run, as K/N
    default: 1/1
  nightly:
    description: For gate and run, whether to run the nightly tier too
    default: "false"
  ephemeral:
    description: Whether each job gets a fresh machine, so that the runner needs no hook against forks
    default: "false"
  results:
    description: The folder for verdicts/, pack/, report/, update/ and history/
    default: ${{ runner.temp }}/kernelgate
  job-results:
    description: For report, how earlier jobs ended, as words of the form NAME=RESULT
  commit:
    description: For comment, the head of the pull request. With none, there is no comment.
    default: ${{ github.event.pull_request.head.sha }}
  reason:
    description: For update, why slowdowns are accepted
  filter:
    description: For update, only the benchmarks that match
  beside:
    description: For update, whether to keep the old driver's baselines beside the new ones
    default: "false"
  accept-drift:
    description: For update, whether to reset best times where the drift is past its limit
    default: "false"
  token:
    description: For lfs, comment, propose and history. No other step sees it.
    default: ${{ github.token }}

outputs:
  report:
    description: The folder with report.md, report.html, junit.xml and verdict.json
    value: ${{ inputs.results }}/report

runs:
  using: composite
  steps:
    # Before any of the project's code runs, which must not see the token.
    - name: Fetch the base from Git LFS
      if: inputs.lfs == 'true' && inputs.base
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action.sh" lfs'
      working-directory: ${{ inputs.directory }}
      env:
        ACTION_BASE: ${{ inputs.base }}
        ACTION_EVENT_BASE: ${{ github.event.pull_request.base.sha }}
        ACTION_EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        GH_TOKEN: ${{ inputs.token }}
    - name: Set up
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action.sh" setup'
      working-directory: ${{ inputs.directory }}
      env:
        ACTION_STEPS: ${{ inputs.steps }}
        ACTION_SETUP: ${{ inputs.setup }}
        ACTION_PRIVATE: ${{ github.event.repository.private }}
        ACTION_FORK: ${{ github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository }}
        ACTION_EPHEMERAL: ${{ inputs.ephemeral }}
    - name: Install KernelGate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action.sh" install'
      env:
        ACTION_STEPS: ${{ inputs.steps }}
        ACTION_RESULTS: ${{ inputs.results }}
    - name: Set up ccache
      if: inputs.ccache == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action.sh" ccache'
    - name: Restore ccache's folder
      id: ccache
      if: inputs.ccache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/kernelgate-ccache
        # An entry cannot be replaced, so each run adds one, and the next takes the newest.
        key: kernelgate-ccache:${{ inputs.gpu }}:${{ inputs.directory }}:${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: "kernelgate-ccache:${{ inputs.gpu }}:${{ inputs.directory }}:"
    - name: Judge
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action.sh" judge'
      working-directory: ${{ inputs.directory }}
      env:
        ACTION_STEPS: ${{ inputs.steps }}
        ACTION_GPU: ${{ inputs.gpu }}
        ACTION_GPUS: ${{ inputs.gpus }}
        ACTION_BASELINES: ${{ inputs.baselines }}
        ACTION_BASE: ${{ inputs.base }}
        ACTION_EVENT_BASE: ${{ github.event.pull_request.base.sha }}
        ACTION_EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        ACTION_CMAKE_OPTIONS: ${{ inputs.cmake-options }}
        ACTION_SHARD: ${{ inputs.shard }}
        ACTION_NIGHTLY: ${{ inputs.nightly }}
        ACTION_RESULTS: ${{ inputs.results }}
        ACTION_JOB_RESULTS: ${{ inputs.job-results }}
        ACTION_REASON: ${{ inputs.reason }}
        ACTION_FILTER: ${{ inputs.filter }}
        ACTION_BESIDE: ${{ inputs.beside }}
        ACTION_ACCEPT_DRIFT: ${{ inputs.accept-drift }}
    # GitHub keeps what a pull_request saves to that pull request. Events such as pull_request_target and workflow_run
    # would save as the default branch, whatever they have checked out. All shards build the same.
    - name: Save ccache's folder
      if: >-
        !cancelled() && steps.ccache.outputs.cache-primary-key && startsWith(inputs.shard, '1/') &&
        contains(fromJSON('["push", "schedule", "pull_request"]'), github.event_name)
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/kernelgate-ccache
        key: ${{ steps.ccache.outputs.cache-primary-key }}
    # Apart from Judge, which runs the project's code.
    - name: Tell GitHub
      if: ${{ !cancelled() }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action.sh" tell'
      working-directory: ${{ inputs.directory }}
      env:
        ACTION_STEPS: ${{ inputs.steps }}
        ACTION_BASELINES: ${{ inputs.baselines }}
        ACTION_RESULTS: ${{ inputs.results }}
        ACTION_COMMIT: ${{ inputs.commit }}
        GH_TOKEN: ${{ inputs.token }}
