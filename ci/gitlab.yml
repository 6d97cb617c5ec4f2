# The gate for GitLab CI. docs/gitlab.md shows how to include it. No job here needs a token.
spec:
  inputs:
    gpus:
      description: The runners' tags. Each is also a preset, or else the model of the GPU.
      type: array
    stage:
      default: test
    report_tags:
      description: The tags of a runner that has kernelgate, and needs no GPU
      type: array
---
.kernelgate:
  stage: $[[ inputs.stage ]]
  # Only a merge request's jobs give way to a newer commit. A merge must not cancel the nightly tier.
  interruptible: false

kernelgate-gpu:
  extends: .kernelgate
  parallel:
    matrix:
      - GPU: $[[ inputs.gpus ]]
  tags: [$GPU]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      interruptible: true
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
  script:
    # A merged-results pipeline tests the merge, so there the base is the target's head.
    - export KERNELGATE_BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - if [ "$CI_PIPELINE_SOURCE" = schedule ]; then nightly=--nightly; fi
    - kernelgate ci --gpu "$GPU" --json "kernelgate-verdicts/$GPU.json" $nightly
  artifacts:
    when: always
    paths: [kernelgate-verdicts]

kernelgate-report:
  extends: .kernelgate
  needs: [kernelgate-gpu]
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
