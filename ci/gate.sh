#!/usr/bin/env bash
# ci/gate.sh [PRESET [--nightly]]
#
# Installs what is missing, builds, and runs the gate. Exits with the gate's own code, which ctest cannot.
# With a preset it needs that GPU. Without one it takes the GPU that it finds, or shows what it can without any.
# The verdict is left in build/PRESET/kernelgate/verdict.json.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

without_a_gpu() {
  local status=0
  build host kernelgate
  if ctest --preset host --show-only -L resources 2>/dev/null | grep -q resources; then
    cmake --build --preset host --target kernels >&2 || stop 1 "the kernels do not build"
    build/host/bin/kernelgate resources || status=$?
  else
    say "there is no CUDA Toolkit, so the resource gate did not run"
  fi
  printf '\nA run that was recorded on an H100, judged against a frozen baseline:\n\n'
  build/host/bin/kernelgate compare --baseline ci/demo/baseline.json ci/demo/run.json || status=$?
  printf '\nNo GPU was found, so no kernel ran. The times above are a recording, and say nothing about this checkout.\n'
  exit "$status"
}

if (($# == 0)); then
  has_gpu || without_a_gpu
  set -- "$(preset_for_this_gpu)"
fi
preset=$1
case ${2:-} in
  '') tests=$preset ;;
  --nightly) tests=$preset-nightly ;;
  *) stop 2 "usage: ci/gate.sh [PRESET [--nightly]]" ;;
esac

verdict=build/$preset/kernelgate/verdict.json
rm -f "$verdict"
require_gpu_preset "$preset"
build "$preset"

ctest --preset "$tests" || true
[[ -e $verdict ]] || stop 3 "ctest left no verdict"
exec "build/$preset/bin/kernelgate" report "$verdict" >/dev/null
