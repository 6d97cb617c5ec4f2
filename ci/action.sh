#!/usr/bin/env bash
# ci/action.sh install|judge|tell
#
# The three steps of action.yml, which passes its inputs in ACTION_ variables. Each becomes kernelgate commands.
project=$PWD
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"
cd "$project"

install_kernelgate() {
  local prefix
  prefix=$("$(dirname "$0")/install.sh" --cached)
  echo "$prefix/bin" >>"$GITHUB_PATH"
}

# In a container the checkout belongs to another user, and git refuses it. actions/checkout trusts it for its own step
# only. This does so for ours, and leaves the user's configuration as it is.
trust_the_checkout() {
  local file dot_git
  git_config=$(mktemp)
  trap 'rm -f "$git_config"' EXIT
  for file in "${GIT_CONFIG_GLOBAL:-${XDG_CONFIG_HOME:-$HOME/.config}/git/config}" "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}"; do
    git config --file "$git_config" --add include.path "$file"
  done
  while IFS= read -r -d '' dot_git; do
    git config --file "$git_config" --add safe.directory "${dot_git%/.git}"
    git config --file "$git_config" --add safe.directory "$dot_git"
  done < <(find "$(realpath "$GITHUB_WORKSPACE")" -name .git -prune -print0)
  export GIT_CONFIG_GLOBAL=$git_config
}

# What is checked out is the pull request merged into its target, which may have moved on from the event's base.
settle_base() {
  [[ -n $ACTION_EVENT_HEAD && $ACTION_BASE == "$ACTION_EVENT_BASE" ]] || return 0
  git rev-parse HEAD >/dev/null || stop 2 "git cannot read the checkout in $PWD"
  git merge-base --is-ancestor "$ACTION_EVENT_HEAD" HEAD ||
    stop 2 "the checkout does not hold the pull request; use the event pull_request, and fetch-depth: 0"
  if [[ $(git rev-parse --quiet --verify 'HEAD^2') == "$ACTION_EVENT_HEAD" ]]; then ACTION_BASE=$(git rev-parse 'HEAD^1'); fi
}

# The hook is what stops a fork. This tells the runner's owner that it is missing, before a fork finds that out.
require_guarded_runner() {
  [[ ${RUNNER_ENVIRONMENT:-} == self-hosted && ($ACTION_PRIVATE == false || $ACTION_FORK == true) ]] || return 0
  [[ ${KERNELGATE_RUNNER_GUARDED:-} == true || $ACTION_EPHEMERAL == true ]] ||
    stop 2 "a fork could take over this runner. Run ci/guard-runner.sh on it, or if each job gets a fresh machine, set" \
      "the input ephemeral. See 'Forks' in docs/github.md."
}

gate() {
  local options=()
  require_guarded_runner
  settle_base
  [[ $ACTION_NIGHTLY != true ]] || options+=(--nightly)
  KERNELGATE_BASE=$ACTION_BASE kernelgate ci --gpu "$ACTION_GPU" --json "$ACTION_RESULTS/verdicts/$ACTION_GPU.json" "${options[@]}"
}

review() {
  local in_base
  settle_base
  [[ -n $ACTION_BASE ]] || return 0
  in_base=$(git ls-tree --name-only "$ACTION_BASE" -- "$ACTION_BASELINES") || stop 2 "git cannot read the base $ACTION_BASE"
  # A project that only its base judges may have no such folder.
  [[ -d $ACTION_BASELINES || -n $in_base ]] || return 0
  kernelgate review --against "$ACTION_BASE" --baselines "$ACTION_BASELINES" --json "$ACTION_RESULTS/verdicts/review.json"
}

report() {
  local options=() word words
  mkdir -p "$ACTION_RESULTS/verdicts"
  IFS=$'[]," \n' read -r -d '' -a words <<<"${ACTION_GPUS:-$ACTION_GPU}" || true
  for word in "${words[@]}"; do options+=(${word:+--expect "$word"}); done
  for word in $ACTION_JOB_RESULTS; do options+=(--job "$word"); done
  kernelgate report "$ACTION_RESULTS/verdicts" --into "$ACTION_RESULTS/report" "${options[@]}"
}

# Accepting here only writes the runner's copy. Merging the pull request is the acceptance.
update() {
  local options=(${ACTION_REASON:+"--reason=$ACTION_REASON"} ${ACTION_FILTER:+"--filter=$ACTION_FILTER"})
  [[ $ACTION_BESIDE != true ]] || options+=(--beside)
  [[ $ACTION_ACCEPT_DRIFT != true ]] || options+=(--accept-drift)
  kernelgate update --gpu "$ACTION_GPU" --yes --markdown "$ACTION_RESULTS/update/report.md" "${options[@]}" &&
    cp -r --no-target-directory "$ACTION_BASELINES" "$ACTION_RESULTS/update/baselines"
}

# A failed step does not keep the report from telling of it.
judge() {
  local step status=0
  for step in $ACTION_STEPS; do
    case $step in
    gate | review | report | update) "$step" || status=$((status == 0 ? $? : status)) ;;
    comment | propose | history) ;;
    *) stop 2 "'$step' is no step: gate, review, report, comment, update, propose or history" ;;
    esac
  done
  return "$status"
}

tell() {
  # Otherwise gh would send an Enterprise Server's token to github.com.
  export GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN
  if [[ " $ACTION_STEPS " == *" comment "* && -n $ACTION_COMMIT ]]; then
    # Where it is not all that was asked for, a missing comment must not turn the verdict.
    kernelgate comment "$ACTION_RESULTS/report/report.md" --commit "$ACTION_COMMIT" || {
      echo "::warning::No comment was written. It needs gh, and the permission pull-requests: write, which forks lack."
      [[ $ACTION_STEPS != comment ]]
    }
  fi
  if [[ " $ACTION_STEPS " == *" propose "* ]]; then
    kernelgate propose "$ACTION_RESULTS/update" --baselines "$ACTION_BASELINES" --branch "baselines/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
  fi
  if [[ " $ACTION_STEPS " == *" history "* ]]; then
    export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=credential.helper GIT_CONFIG_VALUE_0='!gh auth git-credential'
    kernelgate history add "$ACTION_RESULTS/verdicts" --baselines "$ACTION_BASELINES" --push origin
    kernelgate history report --html "$ACTION_RESULTS/history/index.html" --json "$ACTION_RESULTS/history/history.json"
  fi
}

case ${1:-} in
install) install_kernelgate ;;
judge | tell)
  trust_the_checkout
  "$1"
  ;;
*) stop 2 "usage: ci/action.sh install|judge|tell" ;;
esac
