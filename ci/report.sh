#!/usr/bin/env bash
# ci/report.sh VERDICT_FOLDER OUTPUT_FOLDER [JOB=RESULT...]
#
# Merges the verdicts of all jobs into report.md, report.html, junit.xml and annotations.txt. It exits with 0 only
# if the verdict is a pass, every GPU in .github/gpus.json reported, and every job's result is "success".
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

(($# >= 2)) || stop 2 "usage: ci/report.sh VERDICT_FOLDER OUTPUT_FOLDER [JOB=RESULT...]"
verdicts=$1
out=$2
mkdir -p "$verdicts" "$out"
kernelgate=$(host_kernelgate)

arguments=("$verdicts")
while read -r gpu; do arguments+=(--expect "$gpu"); done < <(grep -o '[a-z0-9]\+' .github/gpus.json)

unsuccessful=()
for job in "${@:3}"; do
  [[ $job == *=success ]] || unsuccessful+=(--problem "The job ${job%=*} ended in '${job##*=}'.")
done
# A job's result is worth a line only if no verdict explains it.
if "$kernelgate" report "${arguments[@]}" >/dev/null; then arguments+=("${unsuccessful[@]}"); fi

status=0
"$kernelgate" report "${arguments[@]}" --markdown "$out/report.md" --html "$out/report.html" --junit "$out/junit.xml" \
  --annotations "$out/annotations.txt" || status=$?
if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then
  cat "$out/report.md" >>"$GITHUB_STEP_SUMMARY"
  cat "$out/annotations.txt"
fi
exit "$status"
