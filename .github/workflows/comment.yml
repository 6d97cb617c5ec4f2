# A fork's own run has a read-only token, so the comment is written from here. This runs the default branch's
# code only. From the pull request it takes verdict files, as data, and renders them itself.
name: Comment

on: # zizmor: ignore[dangerous-triggers] no code of the pull request is checked out or run
  workflow_run:
    workflows: [Gate]
    types: [completed]

permissions: {}

concurrency:
  group: comment-${{ github.event.workflow_run.head_sha }}
  cancel-in-progress: true

jobs:
  comment:
    # A run that waits for approval is "completed" too, with no results. It completes again once it has run.
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.conclusion != 'action_required'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      actions: read # to download the other run's artifacts
      contents: read
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: verdict-*
          path: ${{ runner.temp }}/verdicts
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: ci/report.sh "$RUNNER_TEMP/verdicts" build/report "Gate=$CONCLUSION" || test -s build/report/report.md
        env:
          CONCLUSION: ${{ github.event.workflow_run.conclusion }}
      - run: ci/comment.sh build/report/report.md "$HEAD_COMMIT"
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD_COMMIT: ${{ github.event.workflow_run.head_sha }}
