#!/usr/bin/env bash
# ci/gate.sh [PRESET [--nightly] [--base REVISION] [--all]]
#
# Installs what is missing, builds kernelgate, and runs `kernelgate ci`, whose options follow the preset.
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
rm -f "build/$preset/kernelgate/verdict.json"
require_gpu_preset "$preset"
build "$preset" kernelgate
exec "build/$preset/bin/kernelgate" ci --preset "$preset" "${@:2}"
