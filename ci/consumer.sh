#!/usr/bin/env bash
# Builds what `kernelgate init` writes, which is the README's and the tutorial's code, outside the checkout: in an empty
# folder against the archive and against the .deb, and in an existing project that fetches KernelGate.
# Needs a built host preset, and no GPU.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

if ! grep -q 'KernelGate_HAS_CUDA ON' build/host/gate/KernelGateConfig.cmake; then
  say "there is no CUDA Toolkit, so no project was built"
  exit
fi
{ has dpkg-shlibdeps && has file; } || apt_install dpkg-dev file
use_toolkit_of build/host
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# build_project NAME TESTS CMAKE_OPTION...
build_project() {
  local folder=$scratch/$1/build tests
  say "the project '$1'"
  # Unoptimised, because nothing is timed here.
  cmake -S "$scratch/$1" -B "$folder" -G Ninja -DCMAKE_CUDA_ARCHITECTURES=75 -DCMAKE_BUILD_TYPE=None "${@:3}"
  cmake --build "$folder" --parallel "$(nproc)"
  tests=$(ctest --test-dir "$folder" --show-only -LE nightly | sed -n 's/^ *Test *#[0-9]*: //p' | LC_ALL=C sort | xargs)
  [[ $tests == "$2" ]] || stop 1 "unexpected tests: $tests"
  if CUDA_VISIBLE_DEVICES='' ctest --test-dir "$folder" >"$folder.log" 2>&1; then stop 1 "its gate passed without a GPU"; fi
  grep -m 1 'Expected a CUDA GPU, found no GPU' "$folder.log" || stop 1 "its gate failed for another reason: $(cat "$folder.log")"
  # Without being told where it is, the program finds the build, and the build finds the program.
  (cd "$scratch/$1" && build/kernelgate/kernelgate audit)
}

cpack --config build/host/CPackConfig.cmake -G 'TGZ;DEB' -B "$scratch/package"
mkdir "$scratch/archive"
tar -xzf "$scratch"/package/KernelGate-*.tar.gz -C "$scratch/archive" --strip-components=1
dpkg-deb --extract "$scratch"/package/KernelGate-*.deb "$scratch/deb"
[[ $(dpkg-deb --field "$scratch"/package/KernelGate-*.deb Version) == "$("$scratch/deb/usr/bin/kernelgate" --version)" ]]
starters_tests='audit perf.saxpy preflight race.changed sanitize.changed saxpy.SaxpyTest.IsRightAtAwkwardSizes'

"$scratch/archive/bin/kernelgate" init "$scratch/empty"
# The README's code is compiled beside the example, and the tutorial's is the example's, line for line.
code_in() { awk '/^```/ { inside = /^```(cpp|cmake)/; next } inside' "$1"; }
{
  printf '#include <kernelgate/%s.hpp>\n' benchmark test
  grep '^void saxpy' gate/starter/gpu_gate/saxpy.hpp
  code_in README.md
} >"$scratch/empty/gpu_gate/readme.cpp"
printf '%s\n' 'add_library(readme OBJECT readme.cpp)' 'target_link_libraries(readme KernelGate::test KernelGate::bench)' \
  >>"$scratch/empty/gpu_gate/CMakeLists.txt"
diff <(code_in docs/guides/first-gate.md) <(cd gate/starter/gpu_gate && cat saxpy{.cu,.hpp,_test.cpp,_perf.cpp} CMakeLists.txt)
build_project empty "$starters_tests" -DCMAKE_PREFIX_PATH="$scratch/archive"

say "the project of the PyTorch guide"
mkdir "$scratch/python"
code_in docs/guides/pytorch-and-triton.md >"$scratch/python/CMakeLists.txt"
cmake -S "$scratch/python" -B "$scratch/python/build" -G Ninja -DCMAKE_PREFIX_PATH="$scratch/archive"
"$scratch/python/build/kernelgate/kernelgate" audit --build "$scratch/python/build"
ls "$scratch"/archive/lib/kernelgate/{libkernelgate_{clock,trace}.so,python/sitecustomize.py,packages/kernelgate/plugin.py}

"$scratch/deb/usr/bin/kernelgate" init "$scratch/debian"
build_project debian "$starters_tests" -DCMAKE_PREFIX_PATH="$scratch/deb/usr"

mkdir "$scratch/repository" "$scratch/existing"
cp -r CMakeLists.txt README.md pyproject.toml gate kernels python tests "$scratch/repository"
git -C "$scratch/repository" init --quiet --initial-branch=main
git -C "$scratch/repository" add .
git -C "$scratch/repository" -c user.name=test -c user.email=test@example.invalid commit --quiet --message "A copy"
cat >"$scratch/existing/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.25)
project(Existing LANGUAGES CXX CUDA)
include(FetchContent)
FetchContent_Declare(KernelGate GIT_REPOSITORY "file://$scratch/repository" GIT_TAG main)
FetchContent_MakeAvailable(KernelGate)
END
# The first of the commands that init prints joins the example to the project.
(cd "$scratch/existing" && "$scratch/archive/bin/kernelgate" init | sed -n 's/^Next: \([^&]*\)&&.*/\1/p' | sh)
build_project existing "$starters_tests"
[[ -z $(find "$scratch/existing/build" -name 'libkernels_*' -o -name 'scale_*' -type f -executable) ]] || stop 1 "FetchContent built our own kernels"

say "pip, from a git URL"
python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet pytest "git+file://$scratch/repository"
mkdir "$scratch/by-pip"
cd "$scratch/by-pip"
touch requirements.txt
export PATH=$scratch/venv/bin:$PATH
kernelgate init
cmake -B build -G Ninja
kernelgate audit
printf 'def test_fixture(benchmark):\n    assert benchmark(int) == 0\n' >test_fixture.py
pytest --quiet --kernelgate-out result.json test_fixture.py
kernelgate record --baseline baseline.json result.json
