# The gate for GitLab CI. docs/gitlab.md shows how to include it. No job here needs a token.
spec:
  inputs:
    gpus:
      description: Each is a preset, or else the model of the GPU.
      type: array
    tags:
      description: The tags of the GPU runners, in which $GPU stands for each of the above
      type: array
      default: [$GPU]
    build_tags:
      description: The tags of a runner that builds, so that the GPU jobs only run
      type: array
      default: []
    shards:
      description: The shares of each GPU's tests that get a job each, such as [1/2, 2/2]
      type: array
      default: [1/1]
    image:
      description: The image that all jobs run in, if it is not the project's default
      default: ""
    setup:
      description: Shell commands that the build and GPU jobs run first. What they export holds for KernelGate.
      default: ""
    cmake_options:
      description: CMake cache variables, with one NAME=VALUE on each line
      default: ""
    submodules:
      description: Whether to check out submodules, and theirs
      type: boolean
      default: false
    lfs:
      description: Whether to fetch the files in Git LFS, for the base too
      type: boolean
      default: false
    ccache:
      description: Whether to compile through ccache, and keep its folder between jobs
      type: boolean
      default: false
    stage:
      default: test
    report_tags:
      description: The tags of a runner that has kernelgate, and needs no GPU
      type: array
---
# These set keys that have no neutral value. Here they would replace the project's defaults, and the order of its stages.
include:
  - local: ci/gitlab-build.yml
    inputs:
      gpus: $[[ inputs.gpus ]]
      tags: $[[ inputs.build_tags ]]
    rules:
      - if: "'$[[ inputs.build_tags ]]' != '[]'"
  - local: ci/gitlab-ccache.yml
    inputs: {job: kernelgate-gpu}
    rules:
      - if: "'$[[ inputs.ccache ]]' == 'true' && '$[[ inputs.build_tags ]]' == '[]'"
  - local: ci/gitlab-ccache.yml
    inputs: {job: kernelgate-build}
    rules:
      - if: "'$[[ inputs.ccache ]]' == 'true' && '$[[ inputs.build_tags ]]' != '[]'"
  - local: ci/gitlab-image.yml
    inputs:
      image: $[[ inputs.image ]]
    rules:
      - if: "'$[[ inputs.image ]]' != ''"
  - local: ci/gitlab-submodules.yml
    rules:
      - if: "'$[[ inputs.submodules ]]' == 'true'"

.kernelgate:
  stage: $[[ inputs.stage ]]
  # Only a merge request's jobs give way to a newer commit. A merge must not cancel the nightly tier.
  interruptible: false

# A job that runs the project's code.
.kernelgate-project:
  extends: .kernelgate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      interruptible: true
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    GATE_SETUP: {value: "$[[ inputs.setup ]]", expand: false}
    GATE_CMAKE_OPTIONS: {value: "$[[ inputs.cmake_options ]]", expand: false}
  script:
    - eval "$GATE_SETUP"
    - cd "$CI_PROJECT_DIR"
    - set +u --
    - |
      if [ -z "$GATE_FROM_PACK" ]; then
        # A merged-results pipeline tests the merge, so there the base is the target's head.
        export KERNELGATE_BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
        if $[[ inputs.lfs ]]; then
          git lfs install --local
          git lfs fetch origin HEAD $KERNELGATE_BASE
          git lfs checkout
        fi
        while read -r line; do
          case $line in
          "") ;;
          [!-]*=*) set -- "$@" "-D$line" ;;
          *) echo "cmake_options takes one NAME=VALUE on each line, without -D, and not '$line'"; exit 2 ;;
          esac
        done <<END
      $GATE_CMAKE_OPTIONS
      END
      else
        set -- --from "$GATE_FROM_PACK"
      fi
    # use_ccache in action.sh explains the settings. GitLab keeps only what is in the checkout, where the folder would
    # count as part of the change. So it lies elsewhere while the gate runs.
    - |
      if $[[ inputs.ccache ]] && [ -z "$GATE_FROM_PACK" ]; then
        if ! command -v ccache; then
          as_root=$([ "$(id -u)" = 0 ] || echo sudo)
          $as_root apt-get update -qq
          $as_root apt-get install -y -qq --no-install-recommends ccache
        fi
        export CMAKE_C_COMPILER_LAUNCHER="${CMAKE_C_COMPILER_LAUNCHER-ccache}"
        export CMAKE_CXX_COMPILER_LAUNCHER="${CMAKE_CXX_COMPILER_LAUNCHER-ccache}"
        export CMAKE_CUDA_COMPILER_LAUNCHER="${CMAKE_CUDA_COMPILER_LAUNCHER-ccache}"
        export CCACHE_DEPEND=1 CCACHE_NAMESPACE="$(echo "$NVCC_PREPEND_FLAGS|$NVCC_APPEND_FLAGS" | cksum)"
        export CCACHE_COMPILERCHECK="${CCACHE_COMPILERCHECK:-content}" CCACHE_MAXSIZE="${CCACHE_MAXSIZE:-1G}"
        export CCACHE_DIR="$(mktemp -d)"
        mkdir -p kernelgate-ccache
        mv -T kernelgate-ccache "$CCACHE_DIR"
        trap 'mv -T "$CCACHE_DIR" kernelgate-ccache' EXIT
      fi
    # A pack's verdict is kept only if it says why there is no pack.
    - |
      if [ -n "$GATE_TO_PACK" ]; then
        kernelgate ci --gpu "$GPU" --json "kernelgate-verdicts/$GPU.json" --pack "$GATE_TO_PACK" "$@"
        rm "kernelgate-verdicts/$GPU.json"
      else
        if [ "$CI_PIPELINE_SOURCE" = schedule ]; then set -- "$@" --nightly; fi
        name=$GPU
        if [ "${GATE_SHARD:-1/1}" != 1/1 ]; then
          name=$GPU-shard-${GATE_SHARD%/*}
          set -- "$@" --shard "$GATE_SHARD"
        fi
        kernelgate ci --gpu "$GPU" --json "kernelgate-verdicts/$name.json" "$@"
      fi

kernelgate-gpu:
  extends: .kernelgate-project
  parallel:
    matrix:
      - GPU: $[[ inputs.gpus ]]
        GATE_SHARD: $[[ inputs.shards ]]
  tags: $[[ inputs.tags ]]
  artifacts:
    when: always
    paths: [kernelgate-verdicts]

kernelgate-report:
  extends: .kernelgate
  needs: [kernelgate-gpu, {job: kernelgate-build, optional: true}]
  tags: $[[ inputs.report_tags ]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
      interruptible: true
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  # The project's default one prepares a build, which this runner may be unable to do.
  before_script: []
  script:
    - mkdir -p kernelgate-verdicts
    - |
      for gpu in $(echo '$[[ inputs.gpus ]]' | tr '[]",' ' '); do expected="$expected --expect $gpu"; done
      kernelgate report kernelgate-verdicts --into kernelgate-report $expected
  artifacts:
    when: always
    expose_as: KernelGate report
    paths: [kernelgate-report/report.html, kernelgate-report/verdict.json]
    reports:
      junit: kernelgate-report/junit.xml
