#!/usr/bin/env bash
# Builds the tutorial project outside the checkout, both ways: against the package that CPack makes, and through
# FetchContent from a git repository. Needs a built host preset, and no GPU.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

if ! grep -q 'KernelGate_HAS_CUDA ON' build/host/gate/KernelGateConfig.cmake; then
  say "there is no CUDA Toolkit, so the tutorial project was not built"
  exit
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r tests/gate/consumer "$scratch/project"

# build_tutorial NAME CMAKE_OPTION...
build_tutorial() {
  local folder=$scratch/$1 tests
  say "the tutorial project, $1"
  # Unoptimised, because nothing is timed here.
  cmake -S "$scratch/project" -B "$folder" -G Ninja -DCMAKE_CUDA_ARCHITECTURES=75 -DCMAKE_BUILD_TYPE=None "${@:2}"
  cmake --build "$folder" --parallel "$(nproc)"
  tests=$(ctest --test-dir "$folder" --show-only | sed -n 's/^ *Test *#[0-9]*: //p' | sort | xargs)
  [[ $tests == 'audit perf.saxpy preflight saxpy.SaxpyTest.GuardsItsIndices' ]] || stop 1 "unexpected tests: $tests"
  if CUDA_VISIBLE_DEVICES='' ctest --test-dir "$folder" >"$folder.log" 2>&1; then stop 1 "its gate passed without a GPU"; fi
  grep 'Expected a CUDA GPU, found no GPU' "$folder.log" || stop 1 "its gate failed for another reason: $(cat "$folder.log")"
}

cpack --config build/host/CPackConfig.cmake -B "$scratch/package"
mkdir "$scratch/prefix"
tar -xzf "$scratch"/package/KernelGate-*.tar.gz -C "$scratch/prefix" --strip-components=1
build_tutorial installed -DCMAKE_PREFIX_PATH="$scratch/prefix"

mkdir "$scratch/repository"
cp -r CMakeLists.txt gate kernels tests "$scratch/repository"
git -C "$scratch/repository" init --quiet --initial-branch=main
git -C "$scratch/repository" add .
git -C "$scratch/repository" -c user.name=test -c user.email=test@example.invalid commit --quiet --message "A copy"
build_tutorial fetched -DKERNELGATE_URL="file://$scratch/repository"
[[ -z $(find "$scratch/fetched" -name 'libkernels_*' -o -name 'scale_*' -type f -executable) ]] || stop 1 "FetchContent built our own kernels"
