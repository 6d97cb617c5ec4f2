#!/usr/bin/env bash
# play.sh PREFIX BUILD [STORY...]
#
# A scratch repository made by `kernelgate init` runs its workflows under act, and the jobs of ci/gitlab*.yml. PREFIX is
# an installed KernelGate, and BUILD has the fake driver. No kernel can run on that, so the fake benchmark takes the
# example's place. The APIs are mock_api.py, and the actions of GitHub's own are those in actions/.
set -euo pipefail
adoption=$(realpath "$(dirname "$0")")
source=$(realpath "$adoption/../../..")
HERE=$(mktemp -d)
trap 'kill $(jobs -p); rm -rf "$HERE"' EXIT
export HERE KERNELGATE_PREFIX=$1 BUILD=$2 LD_LIBRARY_PATH=$2/fake_driver FAKE_MACHINE=$HERE/machine.json
export KERNELGATE_CACHE=$HERE/cache KERNELGATE_LOCK_DIR=$HERE GH_CONFIG_DIR=$HERE/gh GH_NO_UPDATE_NOTIFIER=1 NO_COLOR=1
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test EMAIL=test@example.invalid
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

# workflow FILE EVENT PAYLOAD [ACT_OPTION...]. LABELS names the runners that exist, besides the hosted one.
workflow() {
  local options=("${@:4}") action label
  for label in ubuntu-24.04 ${LABELS:-self-hosted}; do options+=(-P "$label=-self-hosted"); done
  for action in checkout upload-artifact download-artifact; do
    options+=(--local-repository "$(grep -h -o -m 1 "actions/$action@[0-9a-f]*" "$source/.github/workflows/reusable-gate.yml")=$adoption/actions/$action")
  done
  options+=(--local-repository "actions/cache@$(grep -o -P -m 1 'actions/cache/\w+@\K\w+' "$source/action.yml")=$adoption/actions/cache")
  echo "$3" >"$HERE/event.json"
  [[ $2 == workflow_run || -n ${SECOND_ATTEMPT:-} ]] || rm -rf "$HERE/artifacts" "$HERE/checkouts"
  XDG_CACHE_HOME=$HERE/act XDG_CONFIG_HOME=$HERE/act ACT_DISABLE_VERSION_CHECK=1 DOCKER_HOST=unix://$HERE/docker.sock \
    act "$2" --workflows ".github/workflows/$1" --eventpath "$HERE/event.json" --secret GITHUB_TOKEN=mock \
    --action-offline-mode --no-cache-server --no-skip-checkout \
    --container-daemon-socket - --use-new-action-cache --local-repository "team/kernelgate@v1=$HERE/kernelgate" "${options[@]}"
}

# pull_request [REPOSITORY]
pull_request() {
  workflow kernelgate.yml pull_request "{\"pull_request\": {\"number\": 7, \"base\": {\"sha\": \"$(git rev-parse main)\"},
    \"head\": {\"sha\": \"$(git rev-parse HEAD)\", \"repo\": {\"full_name\": \"${1:-team/project}\"}}}}"
}

# with_inputs JSON [WORKFLOW]: writes with.yml, which calls that reusable workflow so
with_inputs() {
  jq --null-input --argjson with "$1" --arg uses "team/kernelgate/.github/workflows/reusable-${2:-gate}.yml@v1" \
    '{name: "With", on: ["pull_request", "push", "workflow_dispatch"], jobs: {call: {$uses, $with}}}' >.github/workflows/with.yml
}

# gate_with INPUTS [REPOSITORY [ACT_OPTION...]]: a pull request, on a T4 unless the inputs say otherwise
gate_with() {
  with_inputs "$(jq '{gpus: "[\"t4\"]"} + .' <<<"$1")"
  workflow with.yml pull_request "{\"repository\": {\"private\": false}, \"pull_request\": {\"number\": 7,
    \"base\": {\"sha\": \"$(git rev-parse main)\"},
    \"head\": {\"sha\": \"$(git rev-parse HEAD)\", \"repo\": {\"full_name\": \"${2:-team/project}\"}}}}" "${@:3}"
}

# gitlab_job FILE JOB INPUTS
gitlab_job() {
  PATH=$KERNELGATE_PREFIX/bin:$PATH bash -c "$(/usr/bin/python3 "$adoption/gitlab_job.py" "$source/ci/$1" "$3" "$2")"
}

# gitlab_jobs INPUTS FILTER: what jq finds in the jobs that those inputs give
gitlab_jobs() { /usr/bin/python3 "$adoption/gitlab_job.py" "$source/ci/gitlab.yml" "$1" | jq --compact-output "$2"; }

# pipeline INPUTS: a merge request's on a T4. Each job has a clone of its own, and the artifacts of those before it.
pipeline() (
  inputs=$(jq '{gpus: ["t4"]} + .' <<<"$1")
  CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse main)
  export CI_MERGE_REQUEST_DIFF_BASE_SHA GPU=t4
  rm -rf "$HERE/artifacts" && mkdir "$HERE/artifacts"
  job() (
    status=0
    rm -rf "$HERE/job" && git clone --quiet "$HERE/project" "$HERE/job" && cd "$HERE/job" && cp -r "$HERE/artifacts/." .
    # As on a runner, the cache comes from the first key that has one, and goes to the job's own.
    read -r -a cache < <(bash -c "echo $(gitlab_jobs "$inputs" ".[\"$1\"].cache // empty | .paths[0], .key, .fallback_keys[]" | xargs)")
    for key in "${cache[@]:1}"; do [[ -e ${cache[0]} || ! -e $HERE/kept/$key ]] || cp -r "$HERE/kept/$key" "${cache[0]}"; done
    gitlab_job gitlab.yml "$1" "$inputs" || status=$?
    if [[ -e ${cache[0]:-} ]]; then rm -rf "$HERE/kept/${cache[1]}" && mkdir -p "$HERE/kept" && mv "${cache[0]}" "$HERE/kept/${cache[1]}"; fi
    for path in $(gitlab_jobs "$inputs" ".[\"$1\"].artifacts.paths[]" | tr -d '"'); do
      [[ ! -e $path ]] || cp -r --parents "$path" "$HERE/artifacts"
    done
    return "$status"
  )
  if [[ $(gitlab_jobs "$inputs" 'has("kernelgate-build")') == false ]] || job kernelgate-build; then
    for shard in $(gitlab_jobs "$inputs" '.["kernelgate-gpu"].parallel.matrix[0].GATE_SHARD[]' | tr -d '"'); do
      GATE_SHARD=$shard job kernelgate-gpu || true
    done
  fi
  job kernelgate-report >"$HERE/report.log" 2>&1 && status=0 || status=$?
  sed 's/^/report: /' "$HERE/report.log"
  return "$status"
)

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
  echo .github/workflows/with.yml >>.git/info/exclude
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

# A branch from main as it was at first, with a change that has every benchmark run.
start_again() {
  set_driver 580.1
  git switch --quiet --force-create main "$(git rev-list --max-parents=0 main)"
  git switch --quiet --force-create change
  set_time 200.2 && commit "A harmless change"
}
also() { expect 0 "$1" cat <<<"$(<"$HERE/output")"; }
never() { ! grep -F "$1" "$HERE/output"; }
report() { cat "$HERE/artifacts/report/report.md"; }

runners_of_any_name() {
  start_again
  LABELS=gpu-t4-4-core expect 0 "PASS: 1 benchmark" gate_with '{"runners": "{\"t4\": \"gpu-t4-4-core\"}"}'
  LABELS=big expect 0 "PASS: 1 benchmark" gate_with '{"runners": "{\"t4\": [\"linux\", \"big\"]}"}'
  LABELS=big expect 0 "PASS: 1 benchmark" gate_with '{"runners": "{\"t4\": {\"group\": \"gpus\", \"labels\": [\"big\"]}}"}'
  # A GPU that is left out asks for both of its labels. No runner has them here, so its job does not run.
  LABELS=big expect 1 "-P self-hosted=" gate_with '{"runners": "{\"b200\": \"big\"}"}'
  also "-P t4="
  expect 0 "No results came from" report

  # shellcheck disable=SC2016 # GitLab expands it
  expect 0 '[["$GPU"],null,null,null]' gitlab_jobs '{}' '.["kernelgate-gpu"] | [.tags, .needs, .image, .variables.GIT_SUBMODULE_STRATEGY]'
  expect 0 '[["cpu"],["big"],["small"]]' gitlab_jobs '{"build_tags": ["cpu"], "tags": ["big"], "report_tags": ["small"]}' '[.[].tags]'
}

# The mock of Docker notes what it is asked to create, and refuses.
a_container() {
  start_again
  expect 1 "failed to create container" gate_with '{"container": "cuda:run"}'
  expect 0 'cuda:run -1' posted '.containers[-1] | "\(.Image) \(.HostConfig.DeviceRequests[0].Count)"'
  expect 1 "failed to create container" gate_with '{"container": "cuda:run", "build-runner": "ubuntu-24.04", "build-container": "cuda:build"}'
  expect 0 'cuda:build null' posted '.containers[-1] | "\(.Image) \(.HostConfig.DeviceRequests)"'
  expect 0 '["cuda","cuda","cuda"]' gitlab_jobs '{"image": "cuda", "build_tags": ["cpu"]}' '[.[].image]'
}

# shellcheck disable=SC2016 # all of it must stay text
a_project_with_needs() {
  local setup options github gitlab
  start_again
  git init --quiet "$HERE/library" && touch "$HERE/library/library.cmake" && (cd "$HERE/library" && commit "A library")
  git switch --quiet main
  git -c protocol.file.allow=always submodule --quiet add "$HERE/library" library
  git lfs install --local >/dev/null && git lfs track gpu_gate/times.json >/dev/null && git add --renormalize .
  cat >>gpu_gate/CMakeLists.txt <<'END'
include(../library/library.cmake)
if(NOT WORDS STREQUAL [[a b;"c" $(d) $HOME]] OR NOT SECOND)
  message(FATAL_ERROR "The options came as ${WORDS}.")
endif()
add_test(NAME python COMMAND python3 -c "import os, sys; assert sys.prefix.endswith('venv') and os.environ['LINES_OF'] == 'a\\nb'")
END
  commit "A submodule, LFS, options and Python"
  git switch --quiet --force-create change && set_time 200.2 && commit "A harmless change"

  setup='python3 -m venv --without-pip "$HERE/venv"
    source "$HERE/venv/bin/activate"
    export LINES_OF="$(printf "a\nb")"
    test -e gpu_gate && cd /'
  options=$'WORDS=a b;"c" $(d) $HOME\n\nSECOND:BOOL=ON\n'
  # As on GitHub, where no credentials are left, nothing more can be fetched from LFS.
  github=$(jq --null-input --arg setup "git config lfs.url file:///nowhere; $setup" --arg options "$options" \
    '{$setup, "cmake-options": $options, submodules: true, lfs: true}')
  gitlab=$(jq --null-input --arg setup "$setup" --arg options "$options" '{$setup, cmake_options: $options, submodules: true, lfs: true}')
  expect 0 "PASS: 1 benchmark (1 ok)" gate_with "$github"
  never "The base does not build"
  rm -rf "$KERNELGATE_CACHE"
  expect 0 "PASS: 1 benchmark (1 ok)" gate_with "$(jq '.["build-runner"] = "ubuntu-24.04"' <<<"$github")"
  never "The base does not build"
  expect 0 "report: PASS: 1 benchmark (1 ok)" pipeline "$gitlab"
  expect 0 "report: PASS: 1 benchmark (1 ok)" pipeline "$(jq '.build_tags = ["cpu"]' <<<"$gitlab")"
  with_inputs "$(jq '. + {gpu: "t4", runners: "{\"t4\": \"big\"}"}' <<<"$github")" update
  LABELS=big expect 0 "team/project/pull/8" workflow with.yml workflow_dispatch '{}' --env GITHUB_RUN_ID=2

  expect 1 "the set-up command failed with exit code 1" gate_with '{"setup": "false | cat\ntrue"}'
  expect 1 "one NAME=VALUE on each line" gate_with '{"cmake-options": "-DA=1 -DB=2"}'
  expect 3 "one NAME=VALUE on each line" pipeline '{"cmake_options": "-DA=1 -DB=2"}'
  git submodule --quiet deinit --all
}

# shellcheck disable=SC2016 # the set-up expands it
shards_and_a_build_runner() {
  local apart='{"shards": 2, "build-runner": "[\"linux\", \"cpu\"]"}' gitlab='{"shards": ["1/2", "2/2"], "build_tags": ["cpu"]}'
  local LABELS="self-hosted cpu" prefix=$KERNELGATE_PREFIX
  start_again
  expect 0 "PASS: 1 benchmark (1 ok)" gate_with '{"shards": 3}'
  expect 0 "verdict-t4-shard-3" ls "$HERE/artifacts"
  expect 1 "shards must be a whole number" gate_with '{"shards": 0}'
  [[ ! -e $HERE/checkouts ]]
  expect 0 "No results came from" report

  apart=$(jq --arg setup "export KERNELGATE_PREFIX=$prefix" '.["build-setup"] = $setup' <<<"$apart")
  echo 'message(FATAL_ERROR "Broken")' >>gpu_gate/CMakeLists.txt && commit "A broken build"
  expect 1 "does not configure" gate_with "$apart"
  expect 0 "does not configure" report
  expect 1 "report: FAIL" pipeline "$gitlab"
  git reset --quiet --hard HEAD^
  expect 1 "does not configure" gate_with "$(jq '.["cmake-options"] = "CMAKE_TOOLCHAIN_FILE=absent"' <<<"$apart")"
  SECOND_ATTEMPT=yes expect 0 "PASS: 1 benchmark (1 ok)" gate_with "$(jq '.setup = "export KERNELGATE_PREFIX="' <<<"$apart")"
  also kernelgate-unpacked/bin
  expect 0 "report: PASS: 1 benchmark (1 ok)" pipeline "$gitlab"
  [[ ! -e $HERE/artifacts/kernelgate-verdicts/t4.json ]]

  # One shard's job fails before it has a verdict.
  expect 1 "the set-up command failed" gate_with "$(jq '.setup = "mkdir $HERE/only-once"' <<<"$apart")"
  expect 0 "shard " report
  expect 3 "shard 2/2" pipeline '{"shards": ["1/2"]}'

  set_time 206 && commit "A slowdown"
  expect 1 "::error title=t4 saxpy::slower" gate_with "$apart"
  [[ $(<"$HERE/checkouts") == build ]]
  expect 1 "report: FAIL: 1 benchmark (1 slower)" pipeline "$gitlab"
  set_time 200 && echo '{"paired_tolerance": "50%"}' >baselines/policy.json && commit "A wider tolerance"
  expect 1 "No reason is recorded" gate_with "$apart"

  # A push has no base, so the pack's baselines judge it.
  git switch --quiet main
  expect 0 "Wrote" "$prefix/bin/kernelgate" update --gpu t4 --yes
  commit "The baseline"
  with_inputs "$(jq '. + {gpus: "[\"t4\"]", history: true}' <<<"$apart")"
  expect 0 "Added 1 run" workflow with.yml push '{"ref": "refs/heads/trunk", "repository": {"default_branch": "trunk"}}'
}

# It has no git and no compiler, and lacks a library that kernelgate needs.
a_bare_gpu_runner() {
  local tool bare=$HERE/bare odd=$HERE/odd
  start_again
  cp -r "$KERNELGATE_PREFIX" "$odd"
  sed -i 's/libelf\.so\.1/libodd.so.1/' "$odd/bin/kernelgate"
  cp "$(ldd "$KERNELGATE_PREFIX/bin/kernelgate" | awk '/libelf/ { print $3 }')" "$odd/libodd.so.1"
  expect 0 "PASS: 1 benchmark" gate_with "{\"build-runner\": \"ubuntu-24.04\",
    \"build-setup\": \"export KERNELGATE_PREFIX=$odd LD_LIBRARY_PATH=$odd\"}"
  rm -r "$odd"

  mkdir -p "$bare/bin" && cp -r "$HERE/artifacts/pack-t4" "$bare/pack"
  for tool in bash sh env dirname mkdir cp sort awk tar gzip ldd cmake ctest; do ln -s "$(command -v "$tool")" "$bare/bin"; done
  for tool in apt-get sudo; do ln -s "$(type -P echo)" "$bare/bin/$tool"; done
  step() {
    (cd "$bare" && PATH=$bare/kernelgate-unpacked/bin:$bare/bin KERNELGATE_PREFIX='' RUNNER_TEMP=$bare GITHUB_PATH=$bare/path \
      ACTION_STEPS=run ACTION_RESULTS=$bare ACTION_GPU=t4 ACTION_SHARD=1/1 ACTION_NIGHTLY=false ACTION_LFS=true "$source/ci/action.sh" "$1")
  }
  step install
  expect 0 "PASS: 1 benchmark" step judge
  [[ $(ls "$bare/kernelgate-unpacked/supplied") == libodd.so.1 ]]
  expect 0 "--no-install-recommends git ca-certificates git-lfs" step git
}

# shellcheck disable=SC2016 # the set-up expands it
a_build_runner_and_forks() {
  local apart='{"build-runner": "ubuntu-24.04", "ephemeral": true, "build-setup": "touch $HERE/ran"}'
  start_again
  expect 1 "has no required reviewers" gate_with "$apart" fork/project
  expect 0 "No results came from" report
  expect 1 "a fork could take over this runner" gate_with "$apart" team/project --env RUNNER_ENVIRONMENT=self-hosted
  [[ ! -e $HERE/ran ]]
  expect 1 "a fork could take over this runner" gate_with '{"build-runner": "ubuntu-24.04", "build-ephemeral": true}' \
    team/project --env RUNNER_ENVIRONMENT=self-hosted
  [[ -e $HERE/artifacts/pack-t4 ]]
}

# The set-up has ccache note what it does with each file. It sets a base folder because act gives each job another path.
# shellcheck disable=SC2016 # the set-up expands it
a_compiler_cache() {
  local setup='export CCACHE_STATSLOG=$HERE/compiled CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1' before service
  on() { jq --null-input --arg setup "$setup" "{ccache: true, \$setup} | ${1:-.}"; }
  # What became of the change's file, which is compiled before the base's.
  # shellcheck disable=SC2317 # expect calls it
  compiled() { grep -A 1 -m 1 code.cpp "$HERE/compiled" | xargs && rm -r "$HERE/compiled" "$KERNELGATE_CACHE"; }
  kept() { find "$HERE/kept" -type f -print0 | sort -z | xargs -0 cksum; }
  start_again
  git switch --quiet main
  echo 'int f() { return 1; }' >gpu_gate/code.cpp
  printf '%s\n' 'enable_language(CXX)' 'add_library(code STATIC code.cpp)' \
    'if(EXISTS ${CMAKE_SOURCE_DIR}/kernelgate-ccache)' 'message(FATAL_ERROR "The cache is among the sources.")' 'endif()' \
    >>gpu_gate/CMakeLists.txt && commit "Some code"
  git switch --quiet --force-create change && set_time 200.2 && commit "A harmless change"

  expect 0 "PASS: 1 benchmark" gate_with "$(on 'del(.ccache)')"
  expect 0 "report: PASS: 1 benchmark" pipeline "$(on 'del(.ccache)')"
  for service in gate_with pipeline; do
    expect 0 "PASS: 1 benchmark" "$service" "$(on '.setup += " CMAKE_CXX_COMPILER_LAUNCHER=env"')"
  done
  [[ ! -e $HERE/compiled ]]
  rm -rf "$HERE/kept" "$KERNELGATE_CACHE"

  # This event would save as the default branch.
  with_inputs "$(on '.gpus = "[\"t4\"]"')" && sed -i 's/"pull_request"/"pull_request_target"/' .github/workflows/with.yml
  expect 0 "PASS: 1 benchmark" workflow with.yml pull_request_target "{\"pull_request\": {\"base\": {\"sha\": \"$(git rev-parse main)\"},
    \"head\": {\"sha\": \"$(git rev-parse HEAD)\", \"repo\": {\"full_name\": \"team/project\"}}}}"
  expect 0 "code.cpp cache_miss" compiled
  [[ ! -e $HERE/kept ]]

  expect 0 "PASS: 1 benchmark" gate_with "$(on)"
  expect 0 "code.cpp cache_miss" compiled
  expect 0 "PASS: 1 benchmark" gate_with "$(on '.["build-runner"] = "ubuntu-24.04"')"
  expect 0 "code.cpp direct_cache_hit" compiled
  expect 0 "PASS: 1 benchmark" gate_with "$(on '.gpus = "[\"b200\"]"')"
  expect 0 "code.cpp cache_miss" compiled

  # With no number, the pipeline has the default branch's key. A merge request reads that cache, and leaves it as it is.
  expect 0 "report: PASS: 1 benchmark" pipeline "$(on)"
  expect 0 "code.cpp cache_miss" compiled
  before=$(kept)
  CI_MERGE_REQUEST_IID=7 expect 0 "report: PASS: 1 benchmark" pipeline "$(on '.build_tags = ["cpu"]')"
  expect 0 "code.cpp direct_cache_hit" compiled
  rm -r "$HERE/kept/kernelgate-ccache-t4-mr7"
  [[ $(kept) == "$before" ]]

  # Neither of these changes what the preprocessor prints.
  for service in gate_with pipeline; do
    expect 0 "PASS: 1 benchmark" "$service" "$(on '.setup += " NVCC_APPEND_FLAGS=-G"')"
    expect 0 "code.cpp cache_miss" compiled
  done
  echo 'int f() { return 1; } // words' >gpu_gate/code.cpp && commit "A comment"
  for service in gate_with pipeline; do
    expect 0 "PASS: 1 benchmark" "$service" "$(on)"
    expect 0 "code.cpp cache_miss" compiled
  done
}

stories=("${@:3}")
((${#stories[@]} > 0)) || stories=(green_then_red a_target_that_moved a_fork a_runner_without_the_hook the_history_and_an_update
  runners_of_any_name a_container shards_and_a_build_runner a_bare_gpu_runner a_build_runner_and_forks a_compiler_cache
  a_project_with_needs)
set_up
for story in "${stories[@]}"; do "$story"; done
echo "The adoption played to its end."
