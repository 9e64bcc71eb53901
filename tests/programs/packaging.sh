# shellcheck shell=bash disable=SC2154
# Part of run.sh: the shared libraries, CMake, the tarball and uninstalling.

version=$(pkg-config --modversion cube)
quick=('CFLAGS=-O2 -DCUBE_ONE_CPU_TARGET' NVCC=)

# exports_only_the_api LIBRARY: it has a versioned name, and the headers declare all that it exports.
exports_only_the_api() {
    local file=$prefix/lib/$1.so
    [[ $(readlink -f "$file") == "$(realpath "$file.$version")" ]] || return
    readelf -d "$file" | grep -F "soname: [$1.so.${version%%.*}]" || return
    nm -D --defined-only -j "$file" | sort -u >exported
    # The preprocessor spells out the names that macros declare.
    { find "$prefix/include" -name '*.h' -exec cat {} + && "${cc[@]}" -w -E -P "$prefix/include/cube/cube.h"; } |
        tr '\n' ' ' | grep -oE '(CUBE__API |CUBE__EXTERN |visibility\("default"\))[^;{]*' | grep -oE 'cube_\w+' | sort -u >declared
    [[ -s exported ]] && ! comm -23 exported declared | grep .
}

# configures FOLDER OPTION...
configures() {
    cmake -S "$checkout/tests/programs/cmake" -B "$1" -DCMAKE_C_COMPILER="${cc[0]}" "${@:2}"
}

found_by_cmake() {
    configures found -DCMAKE_PREFIX_PATH="$prefix" -DWANTED=0.1 -DTARGETS='core;cube;sim' &&
        cmake --build found --verbose >commands && grep -- '-O2 .*axpy.cu' commands &&
        prints '^cpu: 2 4 6 8$' found/core && prints '^cpu: 2 4 6 8$' found/cube &&
        prints '^sim: 2 4 6 8$' found/sim
}

core_found_by_cmake() {
    configures core -DCMAKE_PREFIX_PATH="$scratch/core" -DCMAKE_BUILD_TYPE=Debug -DTARGETS='cube;sim' &&
        cmake --build core && prints '^cpu: 2 4 6 8$' core/cube && prints '^sim: 2 4 6 8$' core/sim
}

found_with_cuda() {
    configures cuda -DCMAKE_PREFIX_PATH="$prefix" -DTARGETS=cube -DWITH_CUDA=ON \
        -DCMAKE_CUDA_COMPILER="$nvcc" -DCMAKE_CUDA_ARCHITECTURES=80 &&
        cmake --build cuda && prints "^$best: 2 4 6 8$" cuda/cube
}

found_with_comm() {
    configures comm -DCMAKE_PREFIX_PATH="$prefix" -DCOMPONENTS=comm -DTARGETS=comm &&
        cmake --build comm && prints '^cpu: 2 4 6 8$' comm/comm
}

# not_found CAUSE OPTION...
not_found() {
    rm -rf refused
    ! configures refused -DCMAKE_PREFIX_PATH="$prefix" "${@:2}" >refusal 2>&1 && grep -F -- "$1" refusal
}

links_comm() {
    local comm_flags
    read -ra comm_flags < <(pkg-config --cflags --libs cube-comm cube)
    "${cc[@]}" "$checkout/examples/comm/matmul.c" "${comm_flags[@]}" || return
    read -ra comm_flags < <(pkg-config --cflags --libs cube-comm cube-sim)
    "${cc[@]}" -O2 "$checkout/examples/comm/matmul.c" "${comm_flags[@]}" &&
        RANKS=2 prints 'on sim, ranks: 2, verified' "$checkout/tests/comm/run.sh" example "$PWD/a.out"
}

unpacks() {
    "${make[@]}" -C "$checkout" dist BUILD="$scratch/dist" && tar xzf "$scratch/dist/cube-$version.tar.gz"
}

tarball_is_whole() {
    ! git -C "$checkout" ls-files | while read -r file; do
        [[ -e cube-$version/$file || ! -e $checkout/$file ]] || echo "missing: $file"
    done | grep .
}

tarball_runs() {
    prints 'f64.*GB/s' env -u MAKEFLAGS -u MAKELEVEL make -C "cube-$version" run BUILD=build "${quick[@]}"
}

# Only a build with other settings rebuilds, and it does so once.
keeps_its_build() {
    local object=build/lib/objects/host/core/error.o
    local there=(env -u MAKEFLAGS -u MAKELEVEL make -s -C "cube-$version" BUILD=build "${quick[@]}")
    "${there[@]}" CFLAGS=-O1 dist && "${there[@]}" CFLAGS=-O1 -n run &&
        "${there[@]}" -q $object && prints error.o "${there[@]}" CFLAGS=-O1 $object &&
        "${there[@]}" CFLAGS=-O1 -q $object && ! "${there[@]}" CFLAGS=-O1 -q ${object/error/client}
}

# The kernel library takes minutes to build, so only SLOW=1 links it.
fetches() {
    local git=(git -C "cube-$version" -c user.name=test -c user.email=test@example.invalid)
    "${git[@]}" init -q -b main && "${git[@]}" add . && "${git[@]}" commit -q --no-verify -m cube &&
        configures fetched -DREPOSITORY="file://$PWD/cube-$version" -DQUICKSTART=ON -DCUBE_CUDA=OFF \
            -DCUBE_MAKE_ARGUMENTS="${quick[0]}" -DTARGETS="${SLOW:+cube;sim}" &&
        cmake --build fetched && prints 'f64.*GB/s' fetched/quickstart || return
    [[ -z ${SLOW:-} ]] || { prints '^cpu: 2 4' fetched/cube && prints '^sim: 2 4' fetched/sim; }
}

uninstalls() {
    local root=$scratch/stage/opt/cube
    touch "$root/include/cube/detail/of_an_earlier_release.h" "$root/lib/libother.so" "$root/include/cube/mine.h"
    "${make[@]}" -C "$checkout" uninstall BUILD="${BUILD:-build}" NVCC="$nvcc" DESTDIR="$scratch/stage" PREFIX=/opt/cube &&
        diff <(printf '%s\n' ./include/cube/mine.h ./lib/libother.so) <(cd "$root" && find . ! -type d | sort)
}

for library in "$prefix"/lib/*.so; do
    check "the exports of ${library##*/}" exports_only_the_api "$(basename "$library" .so)"
done
cmake=$(command -v cmake)
mpi=$([[ ! -e $prefix/lib/libcube-comm.so ]] || command -v mpicc)
check_with cmake 'find_package' found_by_cmake
check_with cmake 'find_package of the core alone' core_found_by_cmake
check_with "${cmake:+$nvcc}" 'find_package with CUDA' found_with_cuda
check_with "${cmake:+$mpi}" 'find_package with comm' found_with_comm
check_with cmake 'find_package of a later version' not_found "version: $version" -DWANTED=99
check_with cmake 'find_package of an unknown component' not_found "no component 'gui'" -DCOMPONENTS=gui
check_with "$mpi" 'cube-comm.pc, also in the simulator' links_comm
check 'make dist' unpacks
check_with git 'the tarball has every file' tarball_is_whole
check 'the quick start from the tarball' tarball_runs
check 'other settings' keeps_its_build
check_with "${cmake:+git}" 'the quick start through FetchContent' fetches
check 'make uninstall' uninstalls
