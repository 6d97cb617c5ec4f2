#!/usr/bin/env bash
# The job-started hook of a GitHub runner: it refuses a fork's job, unless the runner is ephemeral. A pull request can
# edit every workflow, but not this. ci/guard-runner.sh copies it into the runner's folder.
set -euo pipefail

# Prints the id of the runner's process for this job: the nearest ancestor of that name.
find_worker() {
  local process=$PPID
  until [[ $(<"/proc/$process/comm") == Runner.Worker ]]; do
    process=$(sed -n 's/^PPid:\s*//p' "/proc/$process/status")
    ((process > 0)) || return 1
  done
  echo "$process"
}

# After a hook that only fails, the runner still runs each step that says "if: always()". So the job is killed.
refuse() {
  trap '' INT TERM
  echo "::error::This runner takes only jobs that are known to be of the repository's own code, because it is not" \
    "ephemeral. See 'Forks' in KernelGate's docs/github.md."
  sleep 2 # for that line to reach the job's log
  kill -KILL "$(find_worker)"
  exit 1
}

# config.sh writes true, and a just-in-time configuration "True".
is_ephemeral() { grep -q -i -E '"ephemeral": *"?true' "$(dirname "$0")/.runner"; }

# A deleted fork has no name, and so is refused too.
is_own_code() {
  jq --exit-status --arg own "$GITHUB_REPOSITORY" '
    if .pull_request then .pull_request.head.repo.full_name == $own
    elif .workflow_run then .workflow_run.head_repository.full_name == $own
    else true end' "$GITHUB_EVENT_PATH" | grep -q -x true
}

# Every way out but the last refuses the job, errors included.
trap refuse EXIT
is_ephemeral || is_own_code
echo KERNELGATE_RUNNER_GUARDED=true >>"$GITHUB_ENV"
trap - EXIT
