#!/usr/bin/env bash
# Usage: total.sh LOG...
# Adds up the logs that step.sh wrote, and fails unless every step passed.
set -uo pipefail

awk '
    /^[0-9]+ passed, [0-9]+ failed/ { passed += $1; failed += $3; skipped += $5 }
    /^== [a-z-]+ (passed|FAILED) in / { printf "%-24s %s %4d s\n", $2, $3, $5; good += $3 == "passed" }
    END {
        printf "total: %d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit good != ARGC - 1
    }' "$@"
