#!/usr/bin/env bash
# sanitizer.sh SUITE: runs each planted bug on a GPU under each tool of compute-sanitizer, and prints
# the tools that report it. "cube" is the kernel's own check, and "hang" is no end within the limit.
set -uo pipefail
cd "$(dirname "$0")/../../.." || exit
export suite=$1

try_bug() {
    local tool output found=()
    for tool in memcheck racecheck initcheck synccheck; do
        output=$(PLANT=1 BACKENDS=cuda ONLY=":$1" timeout -s KILL 20 \
            compute-sanitizer --tool "$tool" --report-api-errors no "$suite" 2>&1)
        if (($? == 137)); then
            found+=(hang)
            break
        fi
        grep -qE 'SUMMARY: [1-9]' <<<"$output" && found+=("$tool")
    done
    grep -q "cube's own check" <<<"$output" && found+=(cube)
    printf '%-42s %s\n' "$1" "${found[*]:--}"
}
export -f try_bug

# shellcheck disable=SC2016 # the inner shell expands it
sed -n 's/^PLANTED(\([a-z_]*\),.*/\1/p' tests/runtime/sim/{barriers,*_races,orders,reads}.cu |
    xargs -P 8 -n 1 bash -c 'try_bug "$0"'
