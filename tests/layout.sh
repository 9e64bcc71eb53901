#!/usr/bin/env bash
# Keeps the layers apart: see docs/architecture.md. CC is the C compiler.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

read -ra cc <<<"${CC:-cc}"
status=0

# forbid RULE PATTERN GREP_ARGUMENT...
forbid() {
    grep -rnE -e "$2" "${@:3}" && echo "^ $1" && status=1
}

shared=(include kernels --exclude-dir=target)
forbid 'Assembly belongs in detail/target.' '\b(__)?asm(__)?( +(__)?volatile(__)?)? *\(' "${shared[@]}"
forbid 'Only detail/target tests the target.' \
    '__CUDA_ARCH|__x86_64__|__aarch64__|^ *# *(el)?if.*\b(CUBE_SIM|CUBE__(ON_GPU|SIMULATING|SPREAD))\b' "${shared[@]}"
forbid 'Only detail/base/compiler.h and detail/target test for nvcc.' '__CUDACC' "${shared[@]}" --exclude=compiler.h
forbid 'target.h alone picks a target: include a CUBE__TARGET_ name.' '# *include.*target/.*/' "${shared[@]}"
forbid 'The kernel library uses the public API alone.' '# *include.*detail/' kernels
forbid 'Class a dtype by cube_traits_of, not by its number.' \
    '[^-<>a-z][<>]=? *CUBE_([IUF][0-9]+|BF16|BOOL|E4M3|E5M2)\b' include kernels src examples

# A function's body lies between a line that ends in { and the next } in the first column.
find kernels -name '*.cu' -o -name '*.h' | sort | xargs awk '
    /^[^#\/].*\) \{$/ { inside = 1 }
    /^}/ { inside = 0 }
    inside && /^ *# *define/ { print FILENAME ":" FNR ": a step of a kernel is a cube_fn, not a #define"; found = 1 }
    END { exit found }' || status=1

while read -r name; do
    grep -qF "X($name)" src/host/module/host_code.c || { echo "A module must import cube__$name: see host_code.c" && status=1; }
done < <(grep -rhoE '^CUBE__(API|EXTERN) .*cube__(cpu|sim)_\w+\(' include | grep -oE '(cpu|sim)_\w+')

for target in '' -DCUBE_SIM; do
    # Only the compiler's own headers can be found.
    text=$("${cc[@]}" $target -nostdinc -ffreestanding -isystem "$("${cc[@]}" -print-file-name=include)" \
        -w -E -P include/cube/device.h) || status=1
    forbid 'cube/device.h declares no host API.' '\bcube_(status|tensor|client|last_fault)\b' - <<<"$text"
done
exit $status
