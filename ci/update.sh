#!/usr/bin/env bash
# ci/update.sh PRESET [UPDATE_OPTION...]
#
# Builds, checks the runner and the kernels, measures, shows old against new, and writes baselines on acceptance.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

require_gpu_preset "${1:-}"
build "$1"
exec "build/$1/bin/kernelgate" update "${@:2}"
