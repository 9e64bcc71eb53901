#!/usr/bin/env bash
# Usage: compare.sh FOLDER...
# Each folder holds one seed's kernels.cu and the programs that were built from it: see
# mk/generated.mk. Every program must print what `cc` does with portable code. A missing program, or a
# missing GPU, counts as skipped.
set -uo pipefail

readonly no_device=77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset CUBE_SIMD CUBE_SEED
passed=0 failed=0 skipped=0

# Later values come from earlier ones, so the first that differs is the one to look at.
show_first_difference() {
    local name
    diff "$scratch/expected" "$scratch/actual" >"$scratch/difference"
    name=$(grep -o '^[<>] v[0-9]*' "$scratch/difference" | cut -c4- | sort -n | head -n 1)
    grep -m 3 "^< v$name " "$scratch/difference"
    grep -m 3 "^> v$name " "$scratch/difference"
    grep -nE -m 1 "\\bv$name\\b" "$folder/kernels.cu"
}

# compare PROGRAM DEVICE SETTING...
compare() {
    local status=$no_device
    if [[ -x $folder/$1 ]]; then
        env "${@:3}" timeout 120 "$folder/$1" "$2" >"$scratch/actual"
        status=$?
    fi
    if ((status == no_device)); then
        skipped=$((skipped + 1))
    elif ((status == 0)) && cmp -s "$scratch/expected" "$scratch/actual"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAIL $folder/$*: status $status"
        ((status != 0)) || show_first_difference | sed 's/^/    /'
    fi
}

for folder in "$@"; do
    if ! CUBE_SIMD=portable timeout 120 "$folder/cc" cpu >"$scratch/expected" || [[ ! -s $scratch/expected ]]; then
        failed=$((failed + 1))
        echo "FAIL $folder/cc gives no results"
        continue
    fi
    compare cc cpu
    compare clang cpu
    compare clang cpu CUBE_SIMD=portable
    compare sim sim CUBE_SEED=1
    compare nvcc cpu
    compare nvcc cuda
done
echo "$passed passed, $failed failed, $skipped skipped"
((passed > 0 && failed == 0))
