#!/usr/bin/env bash
# Checks that gcc -O2 turns exp, log, tanh, erf and sqrt into AVX2 code, with no call to the C library.
# It needs gcc and objdump, and has nothing to check on other processors than x86-64.
set -euo pipefail
cd "$(dirname "$0")"
[[ $(uname -m) == x86_64 ]] || exit 0

object=$(mktemp)
trap 'rm -f "$object"' EXIT
status=0

complain() {
    echo "cube_$function of $real: $1"
    status=1
}

for function in exp log tanh erf sqrt rsqrt; do
    for real in f32 f64; do
        gcc -O2 -std=gnu11 -I../../include -DFUNCTION=cube_$function -DREAL=$real \
            -x c -c simd_math.cu -o "$object"
        calls=$(nm -u "$object" | awk '$2 !~ /^(cube_|_|mem)/ { print $2 }')
        [[ -z $calls ]] || complain "it calls $calls"
        for kernel in of_scalars of_vectors; do
            # Each function's polynomial has at least three steps. A square root is one.
            packed=$(objdump -d "$object" |
                awk -v name="$kernel.*_avx2>:" '/>:$/ { inside = $0 ~ name }
                    inside && /vfn?m(add|sub)[0-9]+p[sd].*ymm/ { count++ }
                    inside && /vsqrtp[sd].*ymm/ { count += 3 } END { print count + 0 }')
            ((packed >= 3)) || complain "$kernel has $packed packed multiply-adds"
        done
    done
done
exit $status
