#!/usr/bin/env bash
# ci/guard-runner.sh RUNNER_FOLDER
#
# Makes ci/refuse-forks.sh the job-started hook of the GitHub runner in that folder, which is the one with config.sh.
runner=$(realpath --canonicalize-missing "${1:-.}")
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

[[ $# == 1 && -e $runner/config.sh ]] || stop 2 "usage: ci/guard-runner.sh RUNNER_FOLDER, the folder with config.sh"
has jq || apt_install jq

hook=$runner/kernelgate-refuse-forks.sh
install -m 755 ci/refuse-forks.sh "$hook"

# The runner takes the last line that sets a variable.
current=$([[ ! -e $runner/.env ]] || sed -n 's/^ACTIONS_RUNNER_HOOK_JOB_STARTED=//p' "$runner/.env" | tail -n 1)
if [[ -z $current ]]; then
  printf '\nACTIONS_RUNNER_HOOK_JOB_STARTED=%s\n' "$hook" >>"$runner/.env"
elif [[ $current != "$hook" ]]; then
  stop 1 "a runner has only one such hook, and this one has $current. Make that script run $hook first."
fi
say "the hook is installed. Restart the runner if it is running."
