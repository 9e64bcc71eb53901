#!/usr/bin/env bash
# No public macro repeats the text of a value, so nesting them costs no more than
# their sum. Every macro is called with marked arguments, and the marks are counted.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Arguments that are types, names, constants or tile variables, and so hold no other macro's code.
fixed='Type|Element|name|variant|function|index|element|op|axis|offset|group|pending|stages|count|units'
fixed+='|rows|columns|tile|other|indices|sums|fragment|operand|to|from'
fixed+='|mask|front|back|even|odd'
# Macros whose other arguments are such too, or declarations and blocks; or that only quote theirs.
whole='shared|shared_at|shared_swizzled|part_view|view|view_mut|tuple_type|tile|tile_type|tile_mma|tile_mma_tf32|vec_len'
whole+='|for_each|assert|comptime_assert|kernel|tile_kernel|context|deferred|yield|keep|hold|enum|option'
whole+='|tile_accumulator|tile_accumulator_type'
# A fetch is evaluated for more than one step. No value holds one, so it does not nest.
whole+='|tile_stream|tile_fetch|tile_fetch_rows'

calls=$(sed -e ':a; /\\$/ { N; s/\\\n//; ba }' include/cube/*.h include/cube/ops/*.h |
    sed -nE 's/^#define (cube_[a-z0-9_]+)\(([^)]*)\).*/\1 \2/p' | grep -vE "^cube_($whole) " |
    while read -r macro parameters; do
        case $macro in
        cube_match) arguments='Z_selector, cube_arm(1, Z_first), cube_arm(2, Z_second), cube_else(Z_last)' ;;
        cube_switch) arguments='Z_value, cube_case(A, a, Z_first), cube_default(Z_last)' ;;
        cube_tile_set) arguments='Z_tile, (Z_name, Z_from), Z_value' ;;
        cube_tile_store) arguments='Z_view, Z_tile, (Z_at)' ;;
        cube_tile_reduce_with) arguments='(Z_to, Z_from, Z_left, Z_right, Z_value), Z_axis' ;;
        cube_tile_scan_with) arguments='(Z_tile, Z_left, Z_right, Z_value), Z_axis' ;;
        cube_load_vec | cube_load_raw) arguments='Z_view, Z_at, 4' ;;
        cube_load_vec_or | cube_load_raw_or) arguments='Z_view, Z_at, 4, Z_pad' ;;
        cube_load_field_vec) arguments='Z_view, Z_at, Z_field, 4' ;;
        cube_vec_shuffle) arguments='Z_a, Z_b, 0, 1' ;;
        *) arguments=$(sed -E 's/\w+/Z_&/g; s/Z_\w*at\b/(&)/g; s/\.\.\./Z_first, Z_second/' <<<"$parameters") ;;
        esac
        echo "@ $macro $macro($arguments)"
    done)

# A quoted argument is not expanded first, so it does not grow.
gcc -E -P -w -Iinclude -include cube/cube.h -x c - <<<"$calls" | sed -n '/^@/,$p' | sed -E 's/"[^"]*"//g' |
    awk -v fixed="^Z_($fixed)$" '
        BEGIN { RS = "@" }
        NF {
            split("", uses)
            for (i = split($0, words, /[^A-Za-z0-9_]+/); i > 0; i--)
                if (words[i] ~ /^Z_/ && words[i] !~ fixed && ++uses[words[i]] == 2) {
                    print $1 " repeats " substr(words[i], 3)
                    failed = 1
                }
            macros++
        }
        END { exit failed || macros < 200 }'

# The heaviest ones, 16 deep, in 300 MB.
for step in 'cube_clamp(@, 0, 9)' 'cube_saturating_add(@, 1)' 'cube_match(a, cube_arm(1, @), cube_else(a))'; do
    value=a
    for _ in {1..16}; do value=${step/@/$value}; done
    (ulimit -v 300000 && gcc -fsyntax-only -Iinclude -include cube/cube.h -x c - <<<"u32 f(u32 a) { return $value; }")
done
