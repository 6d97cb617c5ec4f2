#!/usr/bin/env bash
# ci/action.sh git|lfs|setup|install|ccache|judge|tell
#
# The steps of action.yml, which passes its inputs in ACTION_ variables. The reusable workflows call "git" before they
# check out the project.
project=$PWD
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"
cd "$project"

# NAME=VALUE entries for the later steps, each ended by a NUL. GITHUB_ENV would show their values in the log.
exports=$RUNNER_TEMP/kernelgate-exports

has_step() { [[ " ${ACTION_STEPS//[[:space:]]/ } " == *" $1 "* ]]; }

# Without git, as in NVIDIA's images, actions/checkout fetches an archive that has no history.
install_git() {
  local missing=()
  has git || missing+=(git ca-certificates)
  [[ $ACTION_LFS != true ]] || has git-lfs || missing+=(git-lfs)
  apt_install "${missing[@]}"
}

# actions/checkout fetches the files of one commit, and leaves no credentials for more.
fetch_lfs() {
  settle_base
  # shellcheck disable=SC2016 # git's shell expands it
  git -c credential.helper= \
    -c "credential.$GITHUB_SERVER_URL.helper="'!printf "username=x-access-token\npassword=%s\n" "$GH_TOKEN" #' \
    lfs fetch origin "$ACTION_BASE"
}

# Runs the input setup in a shell of its own, and keeps what that has exported.
set_up() {
  local entry after=$RUNNER_TEMP/kernelgate-environment
  [[ -n $ACTION_SETUP ]] || return 0
  (umask 077 && touch "$exports" "$after")
  # The trap is for a command that exits, and the last call for one that sets a trap of its own.
  # shellcheck disable=SC2016 # that shell expands it
  bash -e -o pipefail -c 'keep() { env -0 >"$0"; }; trap keep EXIT; eval "$ACTION_SETUP"; keep' "$after" ||
    stop 2 "the set-up command failed with exit code $?"
  while IFS= read -r -d '' entry; do
    case $entry in
    _=* | PWD=* | OLDPWD=* | SHLVL=* | BASH_FUNC_*) ;;
    # Later lines go in front, so this leaves first place to those that the command wrote.
    PATH=*) cat <(echo "${entry#*=}") "$GITHUB_PATH" >"$after.path" && cp "$after.path" "$GITHUB_PATH" ;;
    *) printf '%s\0' "$entry" >>"$exports" ;;
    esac
  done < <(comm -z -13 <(env -0 -u GIT_CONFIG_GLOBAL | sort -z) <(sort -z "$after")) # keeps git config --global too
}

load_exports() {
  local entry
  [[ -e $exports ]] || return 0
  while IFS= read -r -d '' entry; do export "${entry?}"; done <"$exports"
}

# The runner empties RUNNER_TEMP for each job, so a pull request leaves nothing there for the next one.
use_ccache() {
  local name
  has ccache || apt_install ccache
  for name in CMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER; do
    [[ -v $name ]] || printf '%s=ccache\0' "$name"
  done >>"$exports"
  # nvcc preprocesses for one architecture only. Without the depend mode, ccache would miss a change to the code for
  # another, or for the host. Nor does it know of the flags in nvcc's variables.
  printf '%s\0' "CCACHE_DIR=$RUNNER_TEMP/kernelgate-ccache" CCACHE_DEPEND=1 \
    "CCACHE_NAMESPACE=$(cksum <<<"${NVCC_PREPEND_FLAGS:-}|${NVCC_APPEND_FLAGS:-}")" \
    "CCACHE_COMPILERCHECK=${CCACHE_COMPILERCHECK:-content}" "CCACHE_MAXSIZE=${CCACHE_MAXSIZE:-1G}" >>"$exports"
}

# The program goes with the pack, so that the GPU's runner need not compile it. So do its libraries, as spares.
pack_kernelgate() {
  local program folder=$RUNNER_TEMP/kernelgate-packed
  program=$(realpath "$(command -v kernelgate)") && mkdir -p "$folder/spare" &&
    ldd "$program" | sed -n -E '/^\s*lib[cm]\.so/d; s/.* => (\/.*) \(0x.*/\1/p' | xargs -d '\n' -r cp -t "$folder/spare" &&
    tar --create --gzip --file "$ACTION_RESULTS/pack/kernelgate.tar.gz" -C "$folder" spare \
      -C "${program%/bin/*}" bin/kernelgate lib/kernelgate
}

# unpack_kernelgate PREFIX. Every program of the run will find the spares, so it takes only those that this machine lacks.
unpack_kernelgate() {
  local library
  mkdir -p "$1/supplied"
  tar --extract --no-same-owner --file "$ACTION_RESULTS/pack/kernelgate.tar.gz" -C "$1"
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$1/supplied
  for library in $(ldd "$1/bin/kernelgate" "$1"/spare/* | awk '/=> not found/ { print $1 }' | sort -u); do
    cp "$1/spare/$library" "$1/supplied"
  done
  printf 'LD_LIBRARY_PATH=%s\0' "$LD_LIBRARY_PATH" >>"$exports"
  "$1/bin/kernelgate" --version || stop 2 "the build runner's kernelgate does not run here. Give both runners the same container."
}

install_kernelgate() {
  local prefix=$RUNNER_TEMP/kernelgate-unpacked
  if has_step run; then has ctest || apt_install cmake; fi
  if has_step run && ! has_step pack && [[ -z ${KERNELGATE_PREFIX:-} ]]; then
    unpack_kernelgate "$prefix"
  else
    prefix=$("$(dirname "$0")/install.sh" --cached)
  fi
  # Putting /usr/bin first would hide the python3 of a virtual environment.
  [[ $(command -v kernelgate) -ef $prefix/bin/kernelgate ]] || echo "$prefix/bin" >>"$GITHUB_PATH"
}

# In a container the checkout belongs to another user, and git refuses it. actions/checkout trusts it for its own step
# only. This does so for ours, and leaves the user's configuration as it is.
trust_the_checkout() {
  local file dot_git git_config
  has git || return 0 # a pack runs without it
  git_config=$(mktemp -p "$RUNNER_TEMP")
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
  has_step gate || has_step pack || has_step run || return 0
  [[ ${RUNNER_ENVIRONMENT:-} == self-hosted && ($ACTION_PRIVATE == false || $ACTION_FORK == true) ]] || return 0
  [[ ${KERNELGATE_RUNNER_GUARDED:-} == true || $ACTION_EPHEMERAL == true ]] ||
    stop 2 "a fork could take over this runner. Run ci/guard-runner.sh on it, or if each job gets a fresh machine, set" \
      "the input ephemeral. See 'Forks' in docs/github.md."
}

# Adds to the caller's options. With a dash, a line is likely to hold several, which would pass for one value.
add_cmake_options() {
  local line
  while read -r line; do
    [[ -z $line || $line == [!-]*=* ]] || stop 2 "cmake-options takes one NAME=VALUE on each line, without -D, and not '$line'"
    options+=(${line:+"-D$line"})
  done <<<"$ACTION_CMAKE_OPTIONS"
}

# run_tests OPTION...
run_tests() {
  local name=$ACTION_GPU
  if [[ $ACTION_SHARD != 1/1 ]]; then
    name+=-shard-${ACTION_SHARD%/*}
    set -- "$@" --shard "$ACTION_SHARD"
  fi
  [[ $ACTION_NIGHTLY != true ]] || set -- "$@" --nightly
  kernelgate ci --gpu "$ACTION_GPU" --json "$ACTION_RESULTS/verdicts/$name.json" "$@"
}

gate() {
  local options=()
  add_cmake_options
  settle_base
  KERNELGATE_BASE=$ACTION_BASE run_tests "${options[@]}"
}

# Nothing has run, so its verdict is kept only if it says why there is no pack.
pack() {
  local options=() verdict=$ACTION_RESULTS/verdicts/$ACTION_GPU.json
  add_cmake_options
  settle_base
  KERNELGATE_BASE=$ACTION_BASE kernelgate ci --gpu "$ACTION_GPU" --pack "$ACTION_RESULTS/pack/pack.tar.gz" --json "$verdict" \
    "${options[@]}" && rm "$verdict" && pack_kernelgate
}

run() { run_tests --from "$ACTION_RESULTS/pack/pack.tar.gz"; }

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
  add_cmake_options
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
    gate | pack | run | review | report | update) "$step" || status=$((status == 0 ? $? : status)) ;;
    comment | propose | history) ;;
    *) stop 2 "'$step' is no step: gate, pack, run, review, report, comment, update, propose or history" ;;
    esac
  done
  return "$status"
}

tell() {
  # Otherwise gh would send an Enterprise Server's token to github.com.
  export GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN
  if has_step comment && [[ -n $ACTION_COMMIT ]]; then
    # Where it is not all that was asked for, a missing comment must not turn the verdict.
    kernelgate comment "$ACTION_RESULTS/report/report.md" --commit "$ACTION_COMMIT" || {
      echo "::warning::No comment was written. It needs gh, and the permission pull-requests: write, which forks lack."
      [[ $ACTION_STEPS != comment ]]
    }
  fi
  if has_step propose; then
    kernelgate propose "$ACTION_RESULTS/update" --baselines "$ACTION_BASELINES" --branch "baselines/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
  fi
  if has_step history; then
    export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=credential.helper GIT_CONFIG_VALUE_0='!gh auth git-credential'
    kernelgate history add "$ACTION_RESULTS/verdicts" --baselines "$ACTION_BASELINES" --push origin
    kernelgate history report --html "$ACTION_RESULTS/history/index.html" --json "$ACTION_RESULTS/history/history.json"
  fi
}

case ${1:-} in
git) install_git ;;
lfs) trust_the_checkout; fetch_lfs ;;
setup) require_guarded_runner; trust_the_checkout; set_up ;;
install) load_exports; install_kernelgate ;;
ccache) load_exports; use_ccache ;;
judge) load_exports; trust_the_checkout; judge ;;
tell) trust_the_checkout; tell ;;
*) stop 2 "usage: ci/action.sh git|lfs|setup|install|ccache|judge|tell" ;;
esac
