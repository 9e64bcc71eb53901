# shellcheck shell=bash disable=SC2154
# Part of run.sh: kernels in libraries that are closed, and what the toolchain does to libcube.

# outlives_plugins DEVICE COMPILER...
outlives_plugins() {
    local number
    for number in 1 2; do
        "${@:2}" -shared -DNUMBER=$number "$checkout/tests/programs/plugin.cu" "${flags[@]}" \
            -o "plugin$number.so" || return
    done
    "${cc[@]}" "$checkout/tests/programs/plugin_host.c" "${flags[@]}" -ldl -o plugin_host &&
        prints '^verified$' ./plugin_host "$1" ./plugin1.so ./plugin2.so
}

fiber_has_no_shadow_stack_mark() {
    local object=$scratch/marked/lib/objects/host/backend/shared/fiber.o
    [[ $(uname -m) == x86_64 ]] || return 0
    "${make[@]}" -C "$checkout" BUILD="$scratch/marked" NVCC= CFLAGS=-fcf-protection "$object" &&
        ! readelf -n "$object" | grep SHSTK
}

leaves_out_an_old_toolkit() {
    printf '#!/bin/sh\necho "Cuda compilation tools, release 12.3, V12.3.107"\n' >old-nvcc
    chmod +x old-nvcc
    exits 0 "${make[@]}" -n -C "$checkout" BUILD="$scratch/old" NVCC="$PWD/old-nvcc" "$scratch/old/lib/libcube.a" &&
        grep -q 'needs 12.4 or later' "$scratch/err" && grep -q absent.c "$scratch/out"
}

check 'plugins on the CPU' outlives_plugins cpu "${cc[@]}" -fPIC -x c
check_with "$([[ $best == cpu ]] || echo "$nvcc")" 'plugins on the GPU' \
    outlives_plugins cuda "$nvcc" -arch=native -Xcompiler -fPIC
check 'dlclose leaves libcube loaded' prints NODELETE readelf -d "$prefix/lib/libcube.so"
check 'no mark for shadow stacks' fiber_has_no_shadow_stack_mark
check 'an old CUDA toolkit' leaves_out_an_old_toolkit
check_with musl-gcc 'musl' "${make[@]}" -C "$checkout" BUILD="$scratch/musl" CC=musl-gcc NVCC= CFLAGS=-O0 \
    WERROR=-Werror "$scratch/musl/lib/libcube.so"
