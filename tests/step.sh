#!/usr/bin/env bash
# Usage: step.sh LOG COMMAND
# Runs one step of `make test` beside others. It prints the step's output in one piece, with its
# time, and leaves the verdict to total.sh, so that a failure stops no other step.
set -uo pipefail

log=$1
mkdir -p "${log%/*}"
verdict=passed
sh -c "$2" >"$log" 2>&1 </dev/null || verdict=FAILED
echo "== ${log##*/} $verdict in $SECONDS s" >>"$log"
flock "${log%/*}" cat "$log"
