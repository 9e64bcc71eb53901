# shellcheck shell=bash disable=SC2154
# The checks of cube export and cube inspect, which run.sh reads in.

data=$checkout/tests/data
export NVCC=$nvcc
exporting=("$cube" export "$data/exported.cu" --arch sm_90 -o made.cubin)

# symbols FILE
symbols() {
    "$cube" inspect "$1" | sed -n 's/^    //p'
}

exports_the_kept_signatures() {
    exits 0 "${exporting[@]}" --types f16,f32 --promise none --promise align=16 \
        --promise 'align=16, x.extent0%4, y.extent0%4' &&
        diff <(symbols made.cubin) <(symbols "$data/exported-v1.cubin")
}

# manifest FILE
manifest() {
    grep -aE '^(kernel|parameter) ' "$1"
}

exports_a_stream() {
    exits 0 "$cube" export "$data/streamed.cu" --arch sm_90a -o made.cubin &&
        diff <(manifest made.cubin) <(manifest "$data/streamed-v2.cubin")
}

exports_one_instance() {
    exits 0 "${exporting[@]}" --kernel=shift_rows --config '(1)' --promise x.extent1=8,stride1=1 \
        --promise stride1=1,x.extent1=8 &&
        [[ $(symbols made.cubin) == shift_rows_Kc1_A2f32_1l0_2s8t1_g0iw_A2f32_1l0_2t1_g0w_Cd_f32_I1 ]]
}

promises_shorten_code() {
    exits 0 "${exporting[@]}" --kernel shift_rows --promise none --promise align=16,extent1=8,stride0=8,stride1=1 &&
        readelf -sW made.cubin | awk '$NF ~ /^shift_rows/ { size[$NF ~ /p16/] = $3 } END { exit !(size[1] < size[0]) }'
}

exports_for_the_host() {
    exits 0 "$cube" export axpy.cu --arch cpu --types f32 -o axpy.module && prints '_Cd_f32$' "$cube" inspect axpy.module
}

# compiles_at_run_time FLAG...
compiles_at_run_time() {
    "${cc[@]}" "$checkout/tests/programs/run_time.c" "$@" &&
        prints '^2 4 6 8$' env XDG_CACHE_HOME="$scratch/cache" ./a.out "$best" &&
        prints '^2 4 6 8$' ./a.out cpu axpy.module
}

# keeps_output CAUSE OPTION...
keeps_output() {
    echo kept >made.cubin
    refuses 1 "$1" "${exporting[@]}" "${@:2}" && grep -x kept made.cubin && ! compgen -G '*.tmp'
}

check_with "$nvcc" 'cube export' exports_the_kept_signatures
check_with "$nvcc" 'cube export of a stream' exports_a_stream
check_with "$nvcc" 'cube export of one instance' exports_one_instance
check_with "$nvcc" 'promises reach the compiler' promises_shorten_code
check_with "$nvcc" 'an unknown type' keeps_output 'the choices are: f16 f32 i32' --types f64
check_with "$nvcc" 'an unknown view' keeps_output "no view 'z'; its views are x, y" --promise z.align=16
check_with "$nvcc" 'a bad promise' keeps_output "'x.size=3' is no promise" --promise x.size=3
check 'cube export for the CPU' exports_for_the_host
check 'compiling at run time' compiles_at_run_time "${flags[@]}"
check 'compiling at run time, linked statically' compiles_at_run_time "${static_flags[@]}"
check_with clang 'compiling at run time with clang' prints '^2 4 6 8$' env CC=clang XDG_CACHE_HOME="$scratch/cache" ./a.out sim
check 'cube export with no compiler' refuses 1 'set NVCC' env NVCC=absent "${exporting[@]}"
check 'cube export with no --arch' refuses 2 'needs --arch' "$cube" export k.cu -o k.cubin
check 'cube export of a missing file' refuses 1 'No such file' "$cube" export k.cu --arch sm_90 -o k
check 'cube export onto its source' refuses 1 'names the source' "$cube" export axpy.cu --arch sm_90 -o axpy.cu
check 'cube inspect' prints '^clamped_sum\(.*\[t2\]$' "$cube" inspect "$data/clamped_sum.cubin"
check 'cube inspect of a foreign file' refuses 1 'not a cubin' "$cube" inspect "$cube"
check 'cube inspect of a library' refuses 1 'no module' "$cube" inspect "$prefix/lib/libcube.so"

if "$cube" info cuda 2>/dev/null | grep -q sm_90; then
    check "cuTile's kernels" prints '^verified$' "$build/examples/cutile/launch" "$data"
else
    skipped=$((skipped + 1))
    echo "skipped, for want of a Hopper GPU: cuTile's kernels"
fi
