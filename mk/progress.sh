#!/usr/bin/env bash
# Usage: progress.sh FILE RUN BEGAN TARGET MAKE GOAL...
# Prints "[ 7/90]  2.5 s  TARGET" for a step that began at BEGAN, in nanoseconds. FILE keeps the
# counts of the make that RUN stands for. Its first step counts the rest in a dry run.
set -uo pipefail

file=$1 run=$2 target=$4
tenths=$((($(date +%s%N) - $3) / 100000000))

exec 3>>"$file"
flock 3
read -r counted_run finished total <"$file"
if [[ ${counted_run:-} != "$run" ]]; then
    finished=0
    total=$(("$("${@:5}" --dry-run --jobs=1 2>/dev/null | grep -c progress.sh)" + 1))
fi
finished=$((finished + 1))
((total >= finished)) || total=$finished
echo "$run $finished $total" >"$file"
printf '[%*d/%d] %3d.%d s  %s\n' ${#total} "$finished" "$total" $((tenths / 10)) $((tenths % 10)) "$target"
