#!/usr/bin/env bash
# Compiles every kernel, test and benchmark of the suite for the T4 and for Hopper, and runs the resource gate on both.
# Needs no GPU.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
has_toolkit || use_conda_toolkit 13.0
cmake --preset compile -DKERNELGATE_WARNINGS_AS_ERRORS=ON
cmake --build --preset compile --parallel "$(nproc)"
ctest --preset compile
