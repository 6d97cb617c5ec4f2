#!/usr/bin/env bash
# ci/figures.sh PRESET FIGURE [ARGUMENT...]
#
# Measures the gate with a built preset. docs/figures.md quotes some of these.
#
#   recordings                    verdicts on the recorded runs of two cards          (no GPU)
#   scaling                       time and memory of compare on large files           (no GPU)
#   history                       time, memory and size of a history's report         (no GPU)
#   unchanged TRIES [PROGRAM...]  red runs of unchanged code, and the time that measuring takes
#   planted TRIES                 catches of 5% more work, against the stored baselines
#   paired TRIES                  catches of 1% more work, and red tries of none, at a tolerance of 0.5%
#   gates TRIES                   whole gates of the unchanged commit, with the baselines and without in turn
#   edits                         verdicts, causes and times of the gate on real edits
#   families                      times of the gate on an edit in one family of kernels, for each family
#   speed COMMIT...               times of each commit's gate on one kernel, the README and everything, and of a large check
#   faults                        verdicts of the gate on a bad guard, a missing barrier and a pool that keeps nothing
#   bisect                        the search for 3% more work among the last 16 commits
#   traced TRIES                  planted faults in traced programs, and unchanged code (needs PyTorch and Triton)
#   launches                      time and memory of a million traced launches
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

(($# >= 2)) || stop 2 "usage: ci/figures.sh PRESET FIGURE [ARGUMENT...]; the top of that file lists the figures"
root=$PWD
preset=$1
folder=$root/build/$preset
# shellcheck disable=SC2034 # The files that are sourced below use it.
kernelgate=$folder/bin/kernelgate
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A verdict file has one line for each benchmark. Prints those whose baseline is above 40 µs.
large_rows() { awk -F '"baseline_us": ' '$2 + 0 > 40' "$1"; }
count_slower() { grep -c '"status": "slower"' || true; }

source ci/figures/commits.sh
source ci/figures/host.sh
source ci/figures/timing.sh
source ci/figures/traces.sh

case $2 in
  recordings | scaling | history | unchanged | planted | paired | gates | edits | families | speed | faults | bisect | traced | launches)
    "$2" "${3:-10}" "${@:4}"
    ;;
  *) stop 2 "no such figure: $2" ;;
esac
