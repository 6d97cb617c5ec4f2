#!/usr/bin/env bash
# ci/fuzz.sh [SECONDS]
#
# Runs libFuzzer, with the address and undefined-behaviour sanitizers, on every reader. Needs a configured host preset.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

has clang++-19 || apt_install clang-19 libclang-rt-19-dev
mkdir -p build/fuzz/corpus
flags=(-std=c++20 -O1 -g1 '-fsanitize=fuzzer,address,undefined' -fno-sanitize-recover=all -Igate -Itests -Ibuild/host/gate/generated)
# shellcheck disable=SC2016 # expanded by the inner shell
printf '%s\n' gate/{model,formats,judge,report}/*.cpp gate/machine/cubin.cpp tests/gate/fuzz/readers.cpp |
  xargs -P "$(nproc)" -I{} sh -c 'clang++-19 "$@" -c "$0" -o "build/fuzz/$(echo "$0" | tr / -).o"' {} "${flags[@]}"
clang++-19 "${flags[@]}" build/fuzz/*.o -lfmt -lelf -o build/fuzz/readers
build/fuzz/readers -max_total_time="${1:-60}" -max_len=8192 -artifact_prefix=build/fuzz/ build/fuzz/corpus tests/gate/data/formats tests/gate/data/edge-cases
