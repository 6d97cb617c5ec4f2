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
# C75xx is only "info" to ptxas, but says that it had to serialise wgmma or ignore setmaxnreg.
awk '/\(C75[0-9][0-9]\)/ || !/^ptxas info|bytes stack frame/' "$object.ptxas" >&2
exit "$status"
