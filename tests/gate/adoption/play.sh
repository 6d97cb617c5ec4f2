#!/usr/bin/env bash
# play.sh PREFIX BUILD
#
# A scratch repository made by `kernelgate init` runs its workflows under act, and the jobs of ci/gitlab*.yml. PREFIX is
# an installed KernelGate, and BUILD has the fake driver. No kernel can run on that, so the fake benchmark takes the
# example's place. The APIs are mock_api.py, and the three actions of GitHub's own are those in actions/.
set -euo pipefail
adoption=$(realpath "$(dirname "$0")")
source=$(realpath "$adoption/../../..")
HERE=$(mktemp -d)
trap 'kill $(jobs -p); rm -rf "$HERE"' EXIT
export HERE KERNELGATE_PREFIX=$1 BUILD=$2 LD_LIBRARY_PATH=$2/fake_driver FAKE_MACHINE=$HERE/machine.json
export KERNELGATE_CACHE=$HERE/cache KERNELGATE_LOCK_DIR=$HERE GH_CONFIG_DIR=$HERE/gh GH_NO_UPDATE_NOTIFIER=1 NO_COLOR=1
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test EMAIL=test@example.invalid
# shellcheck source=tests/gate/rehearsal/expect.sh
source "$source/tests/gate/rehearsal/expect.sh"

set_time() { echo "{\"times\": {\"saxpy\": [$1]}}" >gpu_gate/times.json; }
set_driver() {
  echo "{\"driver\": \"$1\", \"factors\": {${2:-}}, \"gpus\": [{\"name\": \"Tesla T4\"}, {\"name\": \"NVIDIA B200\"}]}" >"$FAKE_MACHINE"
}
commit() {
  git add --all && git commit --quiet --message "$1"
  git rev-parse HEAD >"$HERE/head"
}
posted() { jq --raw-output "$1" "$HERE/posted.json"; }

# workflow FILE EVENT PAYLOAD [ACT_OPTION...]
workflow() {
  local options=("${@:4}") action
  for action in checkout upload-artifact download-artifact; do
    options+=(--local-repository "$(grep -h -o -m 1 "actions/$action@[0-9a-f]*" "$source/.github/workflows/reusable-gate.yml")=$adoption/actions/$action")
  done
  echo "$3" >"$HERE/event.json"
  [[ $2 == workflow_run ]] || rm -rf "$HERE/artifacts"
  XDG_CACHE_HOME=$HERE/act XDG_CONFIG_HOME=$HERE/act ACT_DISABLE_VERSION_CHECK=1 \
    act "$2" --workflows ".github/workflows/$1" --eventpath "$HERE/event.json" --secret GITHUB_TOKEN=mock \
    -P self-hosted=-self-hosted -P ubuntu-24.04=-self-hosted --action-offline-mode --no-cache-server --no-skip-checkout \
    --container-daemon-socket - --use-new-action-cache --local-repository "team/kernelgate@v1=$HERE/kernelgate" "${options[@]}"
}

# pull_request [REPOSITORY]
pull_request() {
  workflow kernelgate.yml pull_request "{\"pull_request\": {\"number\": 7, \"base\": {\"sha\": \"$(git rev-parse main)\"},
    \"head\": {\"sha\": \"$(git rev-parse HEAD)\", \"repo\": {\"full_name\": \"${1:-team/project}\"}}}}"
}

# gitlab_job FILE JOB INPUTS
gitlab_job() {
  PATH=$KERNELGATE_PREFIX/bin:$PATH bash -c "$(/usr/bin/python3 "$adoption/gitlab_job.py" "$source/ci/$1" "$2" "$3")"
}

# merge_request GPU...: its pipeline, which has no token
merge_request() (
  rm -rf "$HERE/job" && git clone --quiet . "$HERE/job" && cd "$HERE/job"
  git rev-parse HEAD >"$HERE/job.commit"
  CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse origin/main)
  export CI_MERGE_REQUEST_DIFF_BASE_SHA IN_GITLAB=yes
  for gpu in "$@"; do GPU=$gpu gitlab_job gitlab.yml kernelgate-gpu '{}' || true; done
  gitlab_job gitlab.yml kernelgate-report '{"gpus": ["t4", "b200"]}'
)

# protected COMMAND...: with the token, for a server that has a private certificate authority
protected() {
  CI_API_V4_URL=https://127.0.0.1:$(<"$HERE/gitlab.port")/api/v4 CI_SERVER_TLS_CA_FILE=$HERE/gitlab.pem \
    KERNELGATE_GITLAB_TOKEN=mock no_proxy=127.0.0.1 "$@"
}
notes() { PROJECT=team/project protected gitlab_job gitlab-notes.yml kernelgate-notes '{}'; }

set_up() {
  mkdir "$HERE/kernelgate" "$GH_CONFIG_DIR"
  cp -r "$source"/{action.yml,ci,.github} "$HERE/kernelgate"
  echo "http_unix_socket: $HERE/github.sock" >"$GH_CONFIG_DIR/config.yml"
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=gitlab -addext subjectAltName=IP:127.0.0.1 \
    -keyout "$HERE/gitlab.key" -out "$HERE/gitlab.pem" 2>/dev/null
  /usr/bin/python3 "$adoption/mock_api.py" "$HERE" 2>"$HERE/api.log" &
  set_driver 580.1

  "$KERNELGATE_PREFIX/bin/kernelgate" init "$HERE/project" --repository team/kernelgate@v1
  cd "$HERE/project"
  actionlint .github/workflows/*.yml
  sed -i 's/\["t4"\]/["t4", "b200"]/' .github/workflows/*.yml
  rm gpu_gate/*
  cat >gpu_gate/CMakeLists.txt <<'END'
if(DEFINED ENV{IN_GITLAB} AND NOT DEFINED ENV{TOOLKIT_IS_SET_UP})
  message(FATAL_ERROR "The project's default before_script has not run.")
endif()
find_package(KernelGate REQUIRED)
configure_file(times.json times.json COPYONLY)
kernelgate_add_benchmark(saxpy PROGRAM "$ENV{BUILD}/bin/fake_benchmark" ARGS "${CMAKE_CURRENT_BINARY_DIR}/times.json")
END
  set_time 200
  git init --quiet --initial-branch=main
  git remote add origin https://github.com/team/project
  commit "The kernels"
  git clone --quiet --bare . "$HERE/origin.git"
  git switch --quiet --create change
}

green_then_red() {
  set_time 200.2 && commit "A harmless change"
  expect 0 "PASS: 2 benchmarks (2 ok)" pull_request
  expect 0 "KernelGate: PASS" posted '.comments[0].body'
  expect 0 "PASS: 2 benchmarks (2 ok)" merge_request t4 b200
  expect 0 "wrote the note" notes
  [[ -z $(notes 2>&1) ]]
  expect 3 "No results came from b200" merge_request t4

  set_time 206 && commit "A slowdown"
  [[ -z $(notes 2>&1) ]] # the pipeline is of the commit before
  expect 1 "::error title=t4 saxpy::slower" pull_request
  expect 0 '<failure message="slower' cat "$HERE/artifacts/report/junit.xml"
  expect 0 "nvidia-b200" cat "$HERE/artifacts/report/report.html"
  expect 1 "+3.0%" merge_request t4 b200
  expect 0 '<failure message="slower' cat "$HERE/job/kernelgate-report/junit.xml"
  touch "$HERE/damaged"
  expect 2 "updated the note" notes
  for kind in comments notes; do
    expect 0 "1 in all" posted ".$kind | \"\\(length) in all\""
    expect 0 "KernelGate: FAIL" posted ".${kind}[0].body"
    expect 0 "For commit $(git rev-parse HEAD)" posted ".${kind}[0].body"
  done
  echo "By hand" >"$HERE/note.md"
  CI_MERGE_REQUEST_PROJECT_ID=3 CI_MERGE_REQUEST_IID=7 expect 0 "updated the note" \
    protected "$KERNELGATE_PREFIX/bin/kernelgate" comment --gitlab "$HERE/note.md" --commit "$(git rev-parse HEAD)"

  echo '{"paired_tolerance": "50%"}' >baselines/policy.json && commit "A wider tolerance"
  expect 1 "No reason is recorded" pull_request
  expect 1 "No reason is recorded" merge_request t4 b200
}

# The target has become faster since the event, and the merge gives that up again.
a_target_that_moved() {
  local old_base head
  old_base=$(git rev-parse main)
  git reset --quiet --hard main && touch README.md && commit "Words"
  head=$(git rev-parse HEAD)
  git switch --quiet --detach main && set_time 100 && commit "A gain"
  git merge --quiet --no-commit "$head" && set_time 200 && commit "The merge"
  expect 1 "+100.0%" workflow kernelgate.yml pull_request "{\"pull_request\": {\"base\": {\"sha\": \"$old_base\"},
    \"head\": {\"sha\": \"$head\", \"repo\": {\"full_name\": \"team/project\"}}}}"
  git switch --quiet change
}

a_fork() {
  git reset --quiet --hard main
  set_time 199 && commit "A fork's change"
  expect 1 "has no required reviewers" pull_request fork/project
  [[ ! -e $HERE/artifacts/verdict-t4 ]]
  expect 0 "updated the comment" workflow kernelgate-forks.yml workflow_run "{\"workflow_run\": {\"event\": \"pull_request\",
    \"conclusion\": \"failure\", \"head_sha\": \"$(git rev-parse HEAD)\", \"head_repository\": {\"full_name\": \"fork/project\"}}}"
  expect 0 "No results came from \`t4\`" posted '.comments[0].body'
}

a_runner_without_the_hook() {
  expect 1 "a fork could take over this runner" workflow kernelgate.yml push \
    '{"ref": "refs/heads/main", "repository": {"default_branch": "main", "private": false}}' --env RUNNER_ENVIRONMENT=self-hosted
}

the_history_and_an_update() {
  git switch --quiet main
  for gpu in t4 b200; do expect 0 "Wrote" "$KERNELGATE_PREFIX/bin/kernelgate" update --gpu "$gpu" --yes; done
  commit "The baseline"
  workflow kernelgate.yml push '{"ref": "refs/heads/change", "repository": {"default_branch": "trunk"}}'
  [[ ! -e $HERE/artifacts ]]
  expect 0 "Added 2 runs" workflow kernelgate.yml push '{"ref": "refs/heads/trunk", "repository": {"default_branch": "trunk"}}'
  expect 0 "nvidia-b200" cat "$HERE/artifacts/history/index.html"
  expect 0 "Add a run" git -C "$HERE/origin.git" log kernelgate-history
  set_driver 590.2 '"saxpy": 1.05'
  expect 1 "add --reason" workflow kernelgate-update.yml workflow_dispatch '{"inputs": {"gpu": "t4"}}'
  # shellcheck disable=SC2016 # the reason must stay text
  expect 0 "team/project/pull/8" workflow kernelgate-update.yml workflow_dispatch '{"inputs": {"gpu": "t4", "reason": "driver $(590)"}}'
  expect 0 "+5.0%" posted '.pull_requests[0].body'
  # shellcheck disable=SC2016
  expect 0 'driver $(590)' git -C "$HERE/origin.git" show "$(posted '.pull_requests[0].headRefName')"
}

set_up
green_then_red
a_target_that_moved
a_fork
a_runner_without_the_hook
the_history_and_an_update
echo "The adoption played to its end."
