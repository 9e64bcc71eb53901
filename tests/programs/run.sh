#!/usr/bin/env bash
# Uses cube as a new user does: installs it, builds a program outside the checkout, and runs the
# cube command and the examples. `make test-programs` gives it BUILD, CC, NVCC, MAKE and PYTHON.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit

checkout=$PWD
build=$(realpath "${BUILD:-build}")
read -ra cc <<<"${CC:-cc}"
read -ra make <<<"${MAKE:-make}"
nvcc=${NVCC:-}
python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)' 2>/dev/null)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix
cube=$prefix/bin/cube
export LC_ALL=C PKG_CONFIG_PATH=$prefix/lib/pkgconfig
unset CUBE_DEVICE
passed=0 failed=0 skipped=0

# check NAME COMMAND... counts one test, and shows its output if it fails.
check() {
    if "${@:2}" >"$scratch/log" 2>&1; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAIL $1"
        tail -n 20 "$scratch/log" | sed 's/^/    /'
    fi
}

# check_with TOOL NAME COMMAND... skips the test where the tool is absent.
check_with() {
    if command -v "$1" >/dev/null; then
        check "${@:2}"
    else
        skipped=$((skipped + 1))
        echo "skipped, for want of a tool or a GPU: $2"
    fi
}

# exits STATUS COMMAND... leaves what the command printed in the files out and err.
exits() {
    timeout 300 "${@:2}" >"$scratch/out" 2>"$scratch/err"
    local status=$?
    cat "$scratch/out" "$scratch/err"
    ((status == $1)) || { echo "the exit status is $status, not $1" && false; }
}

# prints PATTERN COMMAND...
prints() {
    exits 0 "${@:2}" && grep -qE -- "$1" "$scratch/out"
}

# refuses STATUS CAUSE COMMAND...
refuses() {
    exits "$1" "${@:3}" && grep -qF -- "$2" "$scratch/err" && [[ ! -s $scratch/out ]]
}

# are_near TOLERANCE 'NUMBERS' 'NUMBERS'. NaN is near nothing.
are_near() {
    awk -v most="$1" -v a="$2" -v b="$3" 'BEGIN {
        count = split(a, x)
        for (i = split(b, y); i > 0; i--)
            near += x[i] y[i] !~ /[an]/ && x[i] - y[i] <= most && y[i] - x[i] <= most
        print a "\n" b
        exit !(count > 0 && near == count && near == length(y))
    }'
}

# builds DEVICE COMMAND... makes a.out with no warning, and a.out must choose that device. Where
# there is no GPU, nvcc warns about -arch=native.
builds() {
    rm -f a.out
    exits 0 "${@:2}" && ! grep -v -- -arch=native "$scratch/err" && prints "^$1: 2 4 6 8$" ./a.out
}

builds_static() {
    builds cpu "$@" && ! readelf -d a.out | grep libcube
}

stages() {
    "${make[@]}" -C "$checkout" install BUILD="${BUILD:-build}" NVCC="$nvcc" "$@"
}

stages_in_destdir() {
    stages DESTDIR="$scratch/stage" PREFIX=/opt/cube &&
        grep -x prefix=/opt/cube "$scratch/stage/opt/cube/lib/pkgconfig/cube.pc"
}

# With no kernel library, the README's lines still build a kernel of the user's.
installs_core() {
    local core_flags package
    "${make[@]}" -C "$checkout" install-core BUILD="${BUILD:-build}" NVCC="$nvcc" PREFIX="$scratch/core" DESTDIR= &&
        ! compgen -G "$scratch/core/lib/*kernels*" || return
    for package in cube:cpu cube-sim:sim; do
        read -ra core_flags < <(PKG_CONFIG_PATH=$scratch/core/lib/pkgconfig pkg-config --cflags --libs "${package%:*}")
        builds "${package#*:}" "${cc[@]}" -x c axpy.cu main.c -x none "${core_flags[@]}" || return
    done
}

quickstart_runs() {
    exits 0 "$build/examples/quickstart" || return
    for type in f16 bf16 f32 f64; do
        grep -qE "\\b$type\\b.*[0-9] *GB/s" "$scratch/out" || return
    done
}

# counts FILE LINE...
counts() {
    exits 0 "$build/examples/histogram" "$1" && diff <(printf '%s\n' "${@:2}") "$scratch/out"
}

mkdir "$scratch/project"
cp tests/programs/{axpy.cu,main.c} "$scratch/project"
cd "$scratch/project" || exit

check 'make install' stages PREFIX="$prefix" DESTDIR=
check 'make install with DESTDIR' stages_in_destdir
check 'make install-core' installs_core
read -ra flags < <(pkg-config --cflags --libs cube)
read -ra static_flags < <(pkg-config --static --cflags --libs cube | sed 's/-l\(cube[a-z-]*\)/-l:lib\1.a/g')
best=cpu
! "$cube" info cuda >/dev/null 2>&1 || best=cuda:0

as_c=(-O2 -x c axpy.cu main.c -x none)
check_with "$nvcc" 'the nvcc line' builds $best "$nvcc" -O2 -arch=native axpy.cu main.c "${flags[@]}"
check_with "$nvcc" 'the nvcc build on the CPU' prints '^cpu: ' env CUBE_DEVICE=cpu ./a.out
check_with clang 'the cc line with clang' builds cpu clang "${as_c[@]}" "${flags[@]}"
check 'the cc line' builds cpu "${cc[@]}" "${as_c[@]}" "${flags[@]}"
check 'a missing device' refuses 1 'cuda:99' env CUBE_DEVICE=cuda:99 ./a.out
read -ra sim_flags < <(pkg-config --cflags --libs cube-sim)
check_with "$nvcc" 'the simulator with nvcc' builds sim "$nvcc" -O2 axpy.cu main.c "${sim_flags[@]}"
"${cc[@]}" -c -x c axpy.cu -I"$prefix/include" && "${cc[@]}" main.c axpy.o "${sim_flags[@]}"
check 'a kernel that missed the flags of cube-sim' refuses 1 'not built for the simulator' ./a.out
check 'the simulator line' builds sim "${cc[@]}" "${as_c[@]}" "${sim_flags[@]}"
check 'a bad CUBE_SEED' refuses 1 CUBE_SEED env CUBE_SEED=-1 ./a.out
check 'static linking' builds_static "${cc[@]}" "${as_c[@]}" -DCUBE_ONE_CPU_TARGET "${static_flags[@]}"

echo 'int main(int n, char **a) { return n < 2 || !dlopen(a[1], RTLD_NOW); }' >load.c
"${cc[@]}" -include dlfcn.h load.c -ldl -o load
check 'dlopen' ./load "$prefix/lib/libcube-kernels.so"

check 'cube info' prints '^cpu: ' "$cube" info
check 'cube info cpu' prints 'threads +3$' env CUBE_THREADS=3 "$cube" info cpu
check 'cube --help' prints '^Usage: cube' "$cube" --help
check 'cube --version' prints "^cube $(pkg-config --modversion cube)$" "$cube" --version
check 'cube with no command' refuses 2 'Usage: cube' "$cube"
check 'cube with an unknown command' refuses 2 "no command 'inof'" "$cube" inof
check 'cube info with an unknown device' refuses 1 'no device "tpu"' "$cube" info tpu
check 'cube info with two devices' refuses 2 'at most one device' "$cube" info cpu cpu
check 'a bad CUBE_THREADS' refuses 1 CUBE_THREADS env CUBE_THREADS=many "$cube" info cpu
check 'a bad CUBE_SIMD' refuses 1 CUBE_SIMD env CUBE_SIMD=mmx "$cube" info cpu

# shellcheck source=tests/programs/modules.sh
source "$checkout/tests/programs/modules.sh"
# shellcheck source=tests/programs/plugins.sh
source "$checkout/tests/programs/plugins.sh"
# shellcheck source=tests/programs/linking.sh
source "$checkout/tests/programs/linking.sh"
# shellcheck source=tests/programs/diagnostics.sh
source "$checkout/tests/programs/diagnostics.sh"
# shellcheck source=tests/programs/packaging.sh
source "$checkout/tests/programs/packaging.sh"
# shellcheck source=tests/programs/gpt2.sh
source "$checkout/tests/programs/gpt2.sh"
# shellcheck source=tests/programs/opencl.sh
source "$checkout/tests/programs/opencl.sh"
# shellcheck source=tests/programs/train.sh
source "$checkout/tests/programs/train.sh"
# shellcheck source=tests/programs/llama.sh
source "$checkout/tests/programs/llama.sh"
# shellcheck source=tests/programs/report.sh
source "$checkout/tests/programs/report.sh"

check 'the quick start' quickstart_runs
check 'the quantised example' prints 'verified$' "$build/examples/quantised"
check 'the lock example' prints '^verified$' "$build/examples/best_by_key"
check 'the remainder example' prints '^verified$' "$build/examples/remainder"
layer=$([[ $best == cpu ]] || echo "$build/examples/cublas/layer")
check_with "$layer" 'the cuBLAS example' prints 'verified' "$layer"
check_with gcc 'the maths vectorises' "$checkout/tests/programs/vectorises.sh"
check_with gcc 'macros nest' "$checkout/tests/programs/nesting.sh"
check_with "$nvcc" 'features cost nothing' "$checkout/tests/programs/costs_nothing.sh" "$nvcc"

: >empty
printf 'abca\0\377' >small
zeros=$(((64 << 20) + 12344))
truncate -s $zeros large
printf z >>large
check 'histogram of an empty file' counts empty 'total 0'
check 'histogram of a small file' counts small '0 1' '97 2' '98 1' '99 1' '255 1' 'total 6'
check 'histogram of a large file' counts large "0 $zeros" '122 1' "total $((zeros + 1))"
check 'histogram of a pipe' counts /dev/stdin '10 150000' '121 150001' 'total 300001' \
    < <(yes | head -c 300001)
check 'histogram of a missing file' refuses 1 'No such file' "$build/examples/histogram" missing
check 'histogram of a directory' refuses 1 'Is a directory' "$build/examples/histogram" .

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
