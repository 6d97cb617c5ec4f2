# shellcheck shell=bash disable=SC2154
# The whole gate and bisect on a GPU, in a clone of the last commit. ci/figures.sh sources this.

# enter_clone [COMMIT]
enter_clone() {
  local clone=$scratch/clone${1:-}
  git clone --quiet "$root" "$clone"
  cd "$clone" || exit
  git checkout --quiet --detach "${1:-HEAD}"
  git config user.name figures
  git config user.email figures@example.invalid
  cmake --preset "$preset" >/dev/null
}

# edit FILE SED_SCRIPT
edit() {
  sed -i "$2" "$1"
  ! git diff --quiet -- "$1" || stop 2 "the planted edit no longer applies to $1"
}

# gate TITLE [OPTION...]: builds first, so that the time is the gate's alone. The first also builds the base.
gate() {
  local code=0 start
  cmake --build --preset "$preset" >"$scratch/gate.txt" || stop 1 "$(cat "$scratch/gate.txt")"
  start=$(date +%s%3N)
  "$kernelgate" ci --preset "$preset" --base HEAD "${@:2}" >"$scratch/gate.txt" 2>&1 || code=$?
  echo "$1: exit code $code in $(($(date +%s%3N) - start)) ms"
  # Of the tests that passed, only the benchmarks and the sanitizer say where the time went.
  awk '!/^ *Start +[0-9]+:|Skipped/ && (!/ Passed / || /: (perf|race|sanitize)\./)' "$scratch/gate.txt" | tail -n 60
}

gates() {
  local try with without
  enter_clone
  with=$(git rev-parse HEAD)
  git rm --quiet -r "baselines/$preset"
  git commit --quiet --message "Remove the baselines"
  without=$(git rev-parse HEAD)
  for ((try = 1; try <= $1; ++try)); do
    if ((try % 2 == 1)); then
      git checkout --quiet --detach "$with"
      gate "run $try, with the baselines" --all
    else
      git checkout --quiet --detach "$without"
      gate "run $try, without the baselines" --all
    fi
  done
}

# try_edit TITLE FILE SED_SCRIPT
try_edit() {
  edit "$2" "$3"
  gate "$1"
  git checkout --quiet -- "$2"
}

edits() {
  enter_clone
  gate "no edit"
  try_edit "the README" README.md '1s/$/ again/'
  try_edit "a comment in a softmax kernel" kernels/softmax/online.cu '1i // A comment.'
  try_edit "kThreads 32" kernels/launch/segments.cu 's/kThreads = 256/kThreads = 32/'
  # The extra tile of keys is masked whole, so the result stays right.
  try_edit "a 65th tile of keys in attention" kernels/attention/mma.cu 's/work.key_tiles()/(work.key_tiles() + 1)/'
  try_edit "2,000 more cycles in a graph's kernel" kernels/graphs/filter_steps.cu \
    '/ mean_kernel(Arguments/a for (const long long start = clock64(); clock64() - start < 2000;) {}'
}

# A comment would change no code, and so run nothing.
# shellcheck disable=SC2016  # $ is sed's last line
new_function='$a int planted_function() { return 1; }'

families() {
  local list kernels
  enter_clone
  gate "no edit"
  for list in kernels/*/CMakeLists.txt; do
    kernels=("${list%/*}"/*.cu)
    try_edit "a new function in ${kernels[0]}" "${kernels[0]}" "$new_function"
  done
}

# build_with_a_large_check COMMIT
build_with_a_large_check() {
  enter_clone "$1"
  echo 'using LargeNightly = kg::GpuTest;
  TEST_F(LargeNightly, IsRight) {
    EXPECT_THAT(kg::check_all(scale(kernels::scale_tuned, 64 << 20)), kg::IsCorrect());
  }' >>tests/correctness/scale_test.cpp
  git commit --quiet --all --message "Check 64 million elements"
  cmake --build --preset "$preset" >/dev/null
}

# Each commit is gated by its own kernelgate.
speed() {
  local commit other_code='/double_each(const/,/^}/s/i < count/i + 1 <= count/'
  local TIMEFORMAT='%R s'
  for commit in "$@"; do build_with_a_large_check "$commit" & done
  wait
  for commit in "$@"; do
    echo "== $commit"
    cd "$scratch/clone$commit" || exit
    kernelgate=$PWD/build/$preset/bin/kernelgate
    try_edit "one kernel, and a first base" kernels/scale/textbook.cu "$other_code"
    try_edit "one kernel" kernels/scale/textbook.cu "$other_code"
    try_edit "the README" README.md '1s/$/ again/'
    gate everything --all
    echo "ctest, against the baselines:"
    time ctest --preset "$preset" | tail -n 12 || true
    echo "check_all on 64 million elements:"
    time "build/$preset/bin/scale_test" --gtest_filter='LargeNightly.*' | tail -n 1
  done
}

faults() {
  enter_clone
  try_edit "a guard that is off by one" kernels/fusion/gelu_chain.cu 's/column >= chain.columns/column > chain.columns/'
  try_edit "no barrier after a tile's product" kernels/streams/product.cu '/sum = fmaf/{n;d}'
  try_edit "a pool that keeps nothing" kernels/transfers/memory.cpp 's/keep_everything = .*/keep_everything = 0;/'
}

bisect() {
  local commits commit number=0
  enter_clone
  mapfile -t commits < <(git rev-list --first-parent --reverse --max-count=17 HEAD)
  ((${#commits[@]} == 17)) || stop 2 "this needs a clone with at least 17 commits"
  git checkout --quiet --detach "${commits[0]}"
  for commit in "${commits[@]:1}"; do
    git read-tree -u --reset "$commit"
    ((++number < 11)) || edit kernels/scale/tuned.cu '/map_floats/a map_floats(in, out, count / 33, Double{}, stream);'
    git commit --quiet --all --allow-empty --reuse-message="$commit"
    ((number != 11)) || echo "The slowdown is planted in $(git rev-parse --short HEAD)."
  done
  cmake --preset "$preset" >/dev/null
  time "$kernelgate" bisect scale --good "${commits[0]}" --bad HEAD --filter scale/tuned/256M --build "build/$preset"
}
