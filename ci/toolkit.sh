#!/usr/bin/env bash
# ci/toolkit.sh VERSION [RESOURCES_OPTION...]
#
# Builds with another CUDA Toolkit, such as 12.6, which it installs from conda-forge: the kernels for every
# preset's architecture, then the resource gate, then the rest of the suite. Needs no GPU.
# With --update it records that toolkit's resource baselines.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

[[ ${1:-} =~ ^[0-9]+\.[0-9]+$ ]] || stop 2 "usage: ci/toolkit.sh VERSION [--update [--reason TEXT]]"
install_build_packages
nvcc=$(conda_nvcc "$1")
folder=build/cuda-$1

cmake -S . -B "$folder" -G Ninja -DCMAKE_CUDA_COMPILER="$nvcc" -DCMAKE_CUDA_HOST_COMPILER="$(command -v c++)" \
  -DCMAKE_CUDA_ARCHITECTURES='75;80;89;90a' -DKERNELGATE_GPU=none -DKERNELGATE_WARNINGS_AS_ERRORS=ON
cmake --build "$folder" --target kernels kernelgate
"$folder/bin/kernelgate" resources "${@:2}"
cmake --build "$folder"
