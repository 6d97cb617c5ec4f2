#!/bin/sh
# A launcher: keeps what ptxas and nvlink say about each kernel beside the object, as OBJECT.ptxas.
# After "--link COPY" comes a step of linking. If that is the device link, its object is copied to COPY, with the log.
copy=
if [ "$1" = --link ]; then
  copy=$2
  shift 2
  case " $* " in
    *" -dlink "*) set -- "$@" -Xptxas=-v -Xnvlink=-v --no-compress ;;
    *) exec "$@" ;;
  esac
fi

object=
previous=
for argument; do
  [ "$previous" = -o ] && object=$argument
  previous=$argument
done
[ -n "$object" ] || exec "$@"

log=${copy:-$object}.ptxas
"$@" 2>"$log"
status=$?
# C75xx is only "info" to ptxas, but says that it had to serialise wgmma or ignore setmaxnreg.
awk '/\(C75[0-9][0-9]\)/ || !/^(ptxas|nvlink) info|bytes stack frame/' "$log" >&2
[ "$status" = 0 ] || exit "$status"
[ -z "$copy" ] || cp "$object" "$copy"
