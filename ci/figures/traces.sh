# shellcheck shell=bash disable=SC2154
# What the tracer catches and costs. ci/figures.sh sources this.

# judge_trace COMMAND...
judge_trace() {
  "$kernelgate" trace -- "$@" && "$kernelgate" compare --baseline baseline.json --policy "$subjects/policy.json" trace.json
}

# twins_and_faults TRIES 'FAULT...' COMMAND...: the command takes a fault's name as its last argument.
twins_and_faults() {
  local try green=0 fault code
  for try in 1 2 3 4 5; do "$kernelgate" trace --output "run-$try.json" -- "${@:3}" >log || stop 1 "$(cat log)"; done
  cat log
  rm -f baseline.json
  "$kernelgate" record --baseline baseline.json run-?.json
  for ((try = 0; try < $1; ++try)); do
    if judge_trace "${@:3}" >log; then ((++green)); else cat log; fi
  done
  echo "${*:3}: the twin is green in $green of $1 tries"
  for fault in $2; do
    code=0
    judge_trace "${@:3}" "$fault" || code=$?
    echo "${*:3} $fault: exit code $code"
  done
}

traced() {
  local subjects=$root/tests/gate/planted/traced
  cd "$scratch" || exit
  twins_and_faults "$1" copy "$folder/bin/planted_traced" steps
  twins_and_faults "$1" 'item block memory' python3 "$subjects/steps.py"
}

launches() {
  local program=("$folder/bin/planted_traced" million)
  [[ -x /usr/bin/time ]] || apt_install time
  cd "$scratch" || exit
  /usr/bin/time --format 'untraced: %e s, %M KiB' "${program[@]}"
  /usr/bin/time --format 'traced, with the reading of the trace: %e s, %M KiB' "$kernelgate" trace -- \
    /usr/bin/time --format 'traced, the program alone: %e s, %M KiB' "${program[@]}"
}
