#!/usr/bin/env bash
# ci/hosted.sh OUTPUT_FOLDER [BASE_COMMIT]
#
# The pull-request job that needs no GPU: build, host tests and resource gate, and with a base the review of
# changes to baselines/. Leaves verdict files in the folder.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

out=${1:?usage: ci/hosted.sh OUTPUT_FOLDER [BASE_COMMIT]}
mkdir -p "$out"
rm -f build/host/kernelgate/verdict.json

# Without a toolkit the resource gate would be left out, and the job would pass with less checked.
has_toolkit || use_conda_toolkit 13.0

status=0
ci/test.sh -DKERNELGATE_WARNINGS_AS_ERRORS=ON || status=1
[[ ! -e build/host/kernelgate/verdict.json ]] || cp build/host/kernelgate/verdict.json "$out/host.json"
[[ -z ${2:-} ]] || build/host/bin/kernelgate review --against "$2" --json "$out/review.json" || status=1
exit "$status"
