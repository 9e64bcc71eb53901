# shellcheck shell=bash disable=SC2154
# Part of run.sh: cube embed, CMake and the examples on OpenCL, and a device that lacks features.

opencl_clang=$(command -v "${OPENCL_CLANG:-clang-19}")
opencl_isa=$("$cube" info opencl 2>/dev/null | awk '$1 == "instructions" { print $2 }')
opencl=$([[ -z $opencl_isa || ,${OPENCL_ARCH:-}, != *,$opencl_isa,* ]] || echo "$opencl_clang")
on_spirv=$([[ $opencl_isa != spirv ]] || echo "$opencl")
on_opencl=(env CUBE_DEVICE=opencl XDG_CACHE_HOME="$scratch/opencl-cache" POCL_WORK_GROUP_SPECIALIZATION=0)

embeds() {
    exits 0 "$cube" embed axpy.cu --arch "$opencl_isa" -o axpy.opencl.c &&
        builds cpu "${cc[@]}" -Wall -Wextra "${as_c[@]}" axpy.opencl.c "${flags[@]}" &&
        prints '^opencl:0: 2 4 6 8$' "${on_opencl[@]}" OPENCL_CLANG=absent ./a.out
}

lacks_code() {
    "${cc[@]}" "${as_c[@]}" "${flags[@]}" && refuses 1 'cube embed' "${on_opencl[@]}" ./a.out
}

exports_for_opencl() {
    exits 0 "$cube" export axpy.cu --arch "$opencl_isa" --types f32 -o axpy.module &&
        prints 'axpy.*f32' "$cube" inspect axpy.module
}

# The kernels are in a static library, macros come from five places, and then a header changes.
built_by_cmake() {
    mkdir -p 'with opencl/a folder' && cp main.c 'with opencl' &&
        { echo '#include <factor.h>' && sed 's/a \* cube_load/FACTOR * a * cube_load/' axpy.cu; } >'with opencl/axpy.cu' &&
        echo '#define FACTOR (ONE + TWO + THREE + NDEBUG - SIX)' >'with opencl/a folder/factor.h' &&
        cp "$checkout/tests/programs/cmake/static.cmake" 'with opencl/CMakeLists.txt' &&
        cmake -S 'with opencl' -B embedded -DCMAKE_PREFIX_PATH="$prefix" -DCUBE_OPENCL="$opencl_isa" \
            -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS='-D SIX=6' &&
        cmake --build embedded && prints '^opencl:0: 2 4 6 8$' "${on_opencl[@]}" embedded/app &&
        echo '#define FACTOR 2' >'with opencl/a folder/factor.h' &&
        cmake --build embedded && exits 1 "${on_opencl[@]}" embedded/app && grep -x 'opencl:0: 4 8 12 16' "$scratch/out"
}

# The stand-in needs the real loader by a path, since the two have one name.
makes_a_poor_device() {
    mkdir -p poor && "${cc[@]}" -shared -x c /dev/null -o poor/real.so &&
        "${cc[@]}" -D_GNU_SOURCE -shared -fPIC "$checkout/tests/programs/poor_driver.c" \
            -Wl,--no-as-needed "$PWD/poor/real.so" -o poor/libOpenCL.so.1 &&
        ln -sf "$(PATH=$PATH:/sbin ldconfig -p | awk '$1 == "libOpenCL.so.1" { print $NF; exit }')" poor/real.so &&
        "$cube" embed "$checkout/tests/programs/demanding.cu" -o demanding.opencl.c &&
        "${cc[@]}" -x c "$checkout/tests/programs/demanding.cu" -x none demanding.opencl.c "${flags[@]}" -o demanding
}

check 'cube info with no OpenCL driver' prints '^opencl:0 is missing: ' env OCL_ICD_VENDORS="$scratch/project" "$cube" info
check 'cube embed with no output' refuses 2 'it needs -o' "$cube" embed axpy.cu
check 'cube embed for an unknown target' refuses 2 'use spirv, ptx' "$cube" embed axpy.cu -o k.c --arch sm_90
check 'cube embed with no compiler' refuses 1 OPENCL_CLANG env OPENCL_CLANG=absent "$cube" embed axpy.cu -o k.c
check_with "$opencl_clang" 'cube embed with no translator' \
    refuses 1 LLVM_SPIRV env LLVM_SPIRV=absent "$cube" embed axpy.cu -o k.c
check_with "${opencl_clang:+$nvcc}" 'cube embed for NVIDIA' exits 0 "$cube" embed axpy.cu --arch ptx -o k.c
check_with "$opencl" 'cube embed' embeds
check_with "$opencl" 'a kernel with no OpenCL code' lacks_code
check_with "$opencl" 'cube export for OpenCL' exports_for_opencl
check_with "${opencl:+cmake}" 'CUBE_OPENCL in CMake' built_by_cmake
check_with "$opencl" 'GPT-2 on OpenCL' prints '^6 3 3 6 3 5 3 5 3 5 5 3 *$' \
    "${on_opencl[@]}" "$gpt2" -t f32 -i -n 12 "$weights" 3 1 4 1 5 9 2 6

poor=("${on_opencl[@]}" LD_LIBRARY_PATH="$PWD/poor")
check_with "$on_spirv" 'a stand-in for a poor device' makes_a_poor_device
check_with "$on_spirv" 'a plain kernel on a poor device' prints '^32$' "${poor[@]}" ./demanding plain
check_with "$on_spirv" "a driver's log" refuses 1 "driver's own words" "${poor[@]}" REFUSING=1 ./demanding plain
for need in f64:F64 atomics:ATOMICS_64 planes:PLANES; do
    check_with "$on_spirv" "a device with $need" prints '^32$' "${on_opencl[@]}" ./demanding "${need%:*}"
    check_with "$on_spirv" "a device without $need" refuses 1 "${need#*:}" "${poor[@]}" ./demanding "${need%:*}"
    check_with "$on_spirv" "cube info without $need" prints "lacks +CUBE_FEATURE_${need#*:}" "${poor[@]}" "$cube" info opencl
done
