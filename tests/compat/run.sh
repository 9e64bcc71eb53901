#!/usr/bin/env bash
# Checks today's libraries and headers against each release in releases/. README.md lists the checks,
# and mk/compat.mk gives the variables.
set -uo pipefail
shopt -s nullglob
cd "$(dirname "$0")/../.." || exit
# shellcheck source=tests/compat/common.sh
source tests/compat/common.sh

build=$(realpath "${BUILD:-build}")
libraries=$build/lib
read -ra cc <<<"${CC:-cc}"
read -ra ccache <<<"${CCACHE:-}"
read -ra nvcc <<<"${NVCC:+$NVCC ${ARCH_FLAGS:-}}"
read -ra peer_flags <<<"${PEER_FLAGS:-}"
export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
unset CUBE_SEED
passed=0 failed=0 skipped=0
readonly SKIPPED=77 # as in programs/expect.h

# check NAME COMMAND... counts one test, and shows its output unless it passes.
check() {
    "${@:2}" >"$work/log" 2>&1
    case $? in
    0) passed=$((passed + 1)) ;;
    "$SKIPPED")
        skipped=$((skipped + 1))
        echo "skipped, for want of a tool or a device: $release: $1"
        ;;
    *)
        failed=$((failed + 1))
        echo "FAIL $release: $1"
        tail -n 20 "$work/log" | sed 's/^/    /'
        ;;
    esac
}

# keeps_symbols LIST, where the list is named for the library's soname.
keeps_symbols() {
    local soname gone
    soname=$(basename "$1" .txt)
    [[ $soname != libcube-comm.* || -n ${HAS_MPI:-} ]] || return $SKIPPED
    [[ -e $libraries/$soname ]] || { echo "there is no $soname" && return 1; }
    gone=$(exported_symbols "$libraries/$soname" | comm -23 "$1" -)
    [[ -z $gone ]] || { echo "these are gone: $gone" && false; }
}

# compile DEVICE HEADERS SOURCE OBJECT [FLAG...]
# Given a dependency file, ccache does not preprocess a second time, which is much of the cost.
compile() {
    local command=("${cc[@]}" -std=gnu11 -Wall -Wextra -Werror -DCUBE_ONE_CPU_TARGET -x c)
    [[ $1 != sim ]] || command+=(-DCUBE_SIM)
    [[ $1 != cuda || $3 != *.cu ]] || command=("${nvcc[@]}")
    CCACHE_DEPEND=1 "${ccache[@]}" "${command[@]}" -O1 -I"$2" "${@:5}" -MD -MF "$4.d" -c "$3" -o "$4"
}

# build_released DEVICE PROGRAM SOURCE... uses the release's headers and today's shared libraries.
build_released() {
    local linker=("${cc[@]}") kernels=cube-kernels objects=() source
    [[ $1 != cuda || -n $gpu ]] || return $SKIPPED
    [[ $1 != cuda ]] || linker=("${nvcc[@]}")
    [[ $1 != sim ]] || kernels=cube-kernels-sim
    for source in "${@:3}"; do
        objects+=("$2-${source##*/}.o")
        compile "$1" "$work/include" "$source" "${objects[-1]}" || return 1
    done
    "${linker[@]}" "${objects[@]}" "${fixed_build_id[@]}" -L"$libraries" -l"$kernels" -lcube -lm \
        -o "$2" || return 1
}

# run_on DEVICE COMMAND...
run_on() {
    XDG_CACHE_HOME=$work/cache CUBE_DEVICE=$1 timeout 120 "${@:2}"
}

# program_runs DEVICE SOURCE
program_runs() {
    local program
    program=$work/$(basename "${2%.*}")-$1
    build_released "$1" "$program" "$2" && run_on "$1" "$program"
}

tuning_file_answers() {
    install -D -m 644 "$fixture/tuning.txt" "$work/cache/cube/tuning" &&
        run_on sim "$work/tuning-sim" | tee /dev/stderr | grep -qx 'from the file'
}

# gpt2_continues DEVICE PROGRAM. The tokens are those of tests/programs/gpt2.sh.
gpt2_continues() {
    local tokens
    tokens=$(run_on "$1" "$2" -t f32 -i -n 12 tests/data/gpt2-v1.bin 3 1 4 1 5 9 2 6) || return 1
    echo "$tokens"
    grep -qE '^6 3 3 6 3 5 3 5 3 5 5 3 *$' <<<"$tokens"
}

released_gpt2_runs() {
    build_released "$1" "$work/gpt2-$1" "$work"/examples/gpt2/*.{c,cu} &&
        gpt2_continues "$1" "$work/gpt2-$1"
}

has_header() {
    "${cc[@]}" "${peer_flags[@]}" -E -include "$1" -x c /dev/null >/dev/null
}

# example_compiles DEVICE SOURCE
example_compiles() {
    [[ $1 != cuda || -n ${NVCC:-} ]] || return $SKIPPED
    case $2 in
    */examples/comm/*) has_header mpi.h ;;
    */examples/cublas/*) has_header cublas_v2.h ;;
    */examples/torch/*) has_header dlpack/dlpack.h ;;
    esac || return $SKIPPED
    compile "$1" include "$2" "$work/example.o" "${peer_flags[@]}" || return 1
}

check_programs() {
    local device source
    for device in cpu sim cuda; do
        for source in tests/compat/programs/*.{c,cu} "$fixture"/programs/*.{c,cu}; do
            check "${source##*/} on $device" program_runs "$device" "$source"
        done
    done
    check 'its GPT-2 on cpu' released_gpt2_runs cpu
    check 'its GPT-2 on cuda' released_gpt2_runs cuda
}

# The kernels go in one file, since nvcc takes seconds over each.
check_examples() {
    local source
    (cd "$work" && printf '#include "%s"\n' examples/kernels/*.cu >kernels.cu)
    check "its examples' kernels compile" example_compiles cpu "$work/kernels.cu"
    check "its examples' kernels compile with nvcc" example_compiles cuda "$work/kernels.cu"
    for source in "$work"/examples/{,*/}*.{c,cu}; do
        [[ $source == */examples/kernels/* ]] ||
            check "${source#"$work"/} compiles" example_compiles cpu "$source"
    done
}

gpu=
[[ -z ${NVCC:-} ]] || ! "$build/bin/cube" info cuda &>/dev/null || gpu=yes

for fixture in tests/compat/releases/*; do
    release=${fixture##*/}
    # The path is the same from run to run, so that ccache answers.
    work=$build/tests/compat/$release
    rm -rf "$work" && mkdir -p "$work" && tar -xJf "$fixture/sources.tar.xz" -C "$work" || exit
    for list in "$fixture"/symbols/*.txt; do
        check "the symbols of $(basename "$list" .txt)" keeps_symbols "$list"
    done
    check_programs
    check_examples
    check 'its tuning file answers' tuning_file_answers
    check "today's GPT-2 opens its weights" gpt2_continues cpu "$build/examples/gpt2/gpt2"
done

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed > 0))
