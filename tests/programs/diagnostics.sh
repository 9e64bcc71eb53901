# shellcheck shell=bash disable=SC2154
# Part of run.sh: code that compiles with a warning, and code that must draw none.

read -ra header_flags < <(pkg-config --cflags cube)

# warns TEXT CODE COMPILER... where an empty TEXT means no warning. CODE is the file's second line.
warns() {
    printf '#include <cube/cube.h>\n%s\n' "$2" >warned.cu
    exits 0 "${@:3}" "${header_flags[@]}" -DCUBE_ONE_CPU_TARGET -c warned.cu || return
    if [[ -z $1 ]]; then
        [[ ! -s $scratch/err ]]
    else
        grep -qF -- "$1" "$scratch/err" && grep -q 'warned.cu:2' "$scratch/err"
    fi
}

# zip_load TILE_TYPE VIEW_TYPE
zip_load() {
    echo -n "cube_tile_kernel($1_of_$2, cube_in($2, x), cube_out($1, y)) { cube_tile($1, t, 4);" \
        'cube_tile_zip_load(t, v, x, cube_at(0), 0, u, u); cube_tile_store(y, t, cube_at(0)); } '
}

warns_of_lossy_zip_loads() {
    local pair
    for pair in i32:f32 f32:f64 f32:i32 u32:i8 i8:u8; do
        warns 'cube_tile_zip_load converts' "$(zip_load "${pair%:*}" "${pair#*:}")" "$@" || return
    done
    warns '' "$(zip_load f32 bf16 && zip_load f32 u16 && zip_load f64 i32 && zip_load i16 u8 && zip_load u8 bool)" "$@"
}

bounds_fit_each_gpu() {
    local arch code='cube_kernel(small, cube_out(f32, y), cube_units(32), cube_resident(32)) {}'
    code+='cube_kernel(large, cube_out(f32, y), cube_units(200), cube_resident(10)) {}'
    for arch in $("$nvcc" --list-gpu-code | grep -xE 'sm_(75|80|86|89|90|100|120)'); do
        warns '' "$code" "$nvcc" -arch="$arch" || return
    done
}

for compiler in gcc clang; do
    check_with $compiler "a lossy zip_load, $compiler" warns_of_lossy_zip_loads $compiler -x c
    check_with $compiler "a float beside integer lanes, $compiler" warns 'is truncated' \
        'cube_kernel(cut, cube_out(i32, y)) { cube_store_vec(y, 0, cube_mod(cube_load_vec(y, 0, 4), 2.5F)); }' $compiler -x c
    check_with $compiler "abs of a float, $compiler" warns -Wabsolute-value \
        'cube_kernel(size, cube_out(f32, y)) { cube_store(y, 0, abs(cube_load(y, 0))); }' $compiler -x c
done
check_with "$nvcc" 'a lossy zip_load, nvcc' warns 'cube_tile_zip_load converts' "$(zip_load i32 f32)" "$nvcc" -O2
check_with "$nvcc" 'cube_resident on each GPU' bounds_fit_each_gpu
