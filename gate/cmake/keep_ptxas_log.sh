#!/bin/sh
# A compiler launcher: keeps what ptxas says about each kernel beside the object, as OBJECT.ptxas.
object=
previous=
for argument; do
  [ "$previous" = -o ] && object=$argument
  previous=$argument
done
[ -n "$object" ] || exec "$@"

"$@" 2>"$object.ptxas"
status=$?
grep -v -e '^ptxas info' -e 'bytes stack frame' "$object.ptxas" >&2
exit "$status"
