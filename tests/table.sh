#!/usr/bin/env bash
# Runs builds of the runtime suite, and prints one table of backends by element types.
# $ABSENT names a backend whose suite could not be built, which counts as one skipped test.
set -uo pipefail

results=$(mktemp)
trap 'rm -f "$results"' EXIT

read -ra emulator <<<"${EMULATOR:-}"
status=0
for suite in "$@"; do
    echo "$suite${CUBE_SIMD:+ with CUBE_SIMD=$CUBE_SIMD}${EMULATOR:+ under $EMULATOR}"
    RESULTS=$results "${emulator[@]}" "$suite" || status=1
done
[[ -z ${ABSENT:-} ]] || echo "$ABSENT any skipped" >>"$results"

# Each line of the results is "backend type outcome".
awk '
    !($1 in backend_seen) { backend_seen[$1]; backends[++backend_count] = $1 }
    !($2 in type_seen) { type_seen[$2]; types[++type_count] = $2 }
    { count[$1, $2, $3]++; total[$3]++ }
    function cell(backend, type) {
        if (count[backend, type, "failed"]) return "FAIL"
        if (count[backend, type, "passed"]) return count[backend, type, "passed"]
        return count[backend, type, "skipped"] ? "skip" : "-"
    }
    END {
        printf "%-7s", "passed"
        for (t = 1; t <= type_count; t++) printf "%6s", types[t]
        printf "%9s\n", "skipped"
        for (b = 1; b <= backend_count; b++) {
            skipped = 0
            printf "%-7s", backends[b]
            for (t = 1; t <= type_count; t++) {
                printf "%6s", cell(backends[b], types[t])
                skipped += count[backends[b], types[t], "skipped"]
            }
            printf "%9d\n", skipped
        }
        printf "%d passed, %d failed, %d skipped\n", total["passed"], total["failed"], total["skipped"]
    }' "$results"

if ((status == 0)) && ! grep -qE 'passed|^opencl' "$results"; then
    echo "No test ran: see TYPES, BACKENDS and ONLY, and the skips above." >&2
    status=1
fi
exit $status
