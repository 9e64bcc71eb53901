#include "simd_level.h"

#include <cube/detail/abi/abi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../core/error.h"

static const simd_level levels[] = {
    {"portable", CUBE__BASELINE, 0},
    {"avx2", CUBE__AVX2, 0},
    {"avx2-vnni", CUBE__AVX2, WITH_AVX_VNNI},
    {"avx512", CUBE__AVX512, 0},
    {"avx512-vnni", CUBE__AVX512, WITH_AVX512_VNNI},
    {"avx512-bf16", CUBE__AVX512, WITH_AVX512_VNNI | WITH_AVX512_BF16},
    {"amx", CUBE__AVX512, WITH_AVX512_VNNI | WITH_AMX},
};

#ifdef __x86_64__
#include <cpuid.h>

/* From Linux 5.16's asm/prctl.h, and the number of the tile registers' state. */
enum { GET_SUPPORTED_STATES = 0x1021, REQUEST_STATE = 0x1023, TILE_DATA = 18 };

static bool amx_is_granted;

static void ask_for_amx(void) {
    amx_is_granted = syscall(SYS_arch_prctl, REQUEST_STATE, TILE_DATA) == 0;
}

bool cube__may_use_amx(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, ask_for_amx) == 0 && amx_is_granted;
}

static bool linux_has_amx(void) {
    uint64_t states = 0;
    return syscall(SYS_arch_prctl, GET_SUPPORTED_STATES, &states) == 0 && states >> TILE_DATA & 1;
}

/* clang 14's __builtin_cpu_supports knows neither AVX-VNNI nor AMX. */
static unsigned find_extensions(void) {
    enum { VNNI_512 = 1 << 11, AMX = 1 << 22 | 1 << 24 | 1 << 25, VNNI = 1 << 4, BF16 = 1 << 5 };
    unsigned subleaves = 0, ecx = 0, edx = 0, later = 0, unused;
    (void)__get_cpuid_count(7, 0, &subleaves, &unused, &ecx, &edx);
    if (subleaves >= 1)
        (void)__get_cpuid_count(7, 1, &later, &unused, &unused, &unused);
    return (later & VNNI ? WITH_AVX_VNNI : 0U) | (ecx & VNNI_512 ? WITH_AVX512_VNNI : 0U) |
           (later & BF16 ? WITH_AVX512_BF16 : 0U) |
           ((edx & AMX) == AMX && linux_has_amx() ? WITH_AMX : 0U);
}

static simd_level of_this_cpu(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return levels[0];
    const bool is_wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                         __builtin_cpu_supports("avx512dq");
    return (simd_level){NULL, is_wide ? CUBE__AVX512 : CUBE__AVX2, find_extensions()};
}

/* On a Xeon, AVX512-BF16 takes a quarter longer than widening to f32. */
static bool is_worth_taking(const simd_level *level) {
    return !(level->extensions & WITH_AVX512_BF16 && __builtin_cpu_is("intel"));
}
#else
static simd_level of_this_cpu(void) {
    return levels[0];
}

static bool is_worth_taking(const simd_level *level) {
    return level == levels;
}
#endif

cube_status cube__choose_simd(const simd_level **level) {
    const char *asked = getenv("CUBE_SIMD");
    const simd_level cpu = of_this_cpu();
    char offered[128] = "";
    *level = NULL;
    for (const simd_level *each = levels; each < levels + sizeof levels / sizeof *levels; each++) {
        if (each->entry > cpu.entry || each->extensions & ~cpu.extensions)
            continue;
        if (asked && *asked ? strcmp(asked, each->name) == 0 : is_worth_taking(each))
            *level = each;
        const size_t used = strlen(offered);
        (void)snprintf(offered + used, sizeof offered - used, "%s%s", used ? ", " : "", each->name);
    }
    return *level ? CUBE_OK
                  : FAIL(CUBE_ERROR_INVALID, "CUBE_SIMD is \"%.40s\", but this CPU's levels are %s",
                         asked, offered);
}
