/* Which instructions a client on the CPU may use. */
#ifndef CUBE_HOST_BACKEND_CPU_SIMD_LEVEL_H
#define CUBE_HOST_BACKEND_CPU_SIMD_LEVEL_H

#include <cube/client.h>

/* Only matmuls use these. */
enum { WITH_AVX_VNNI = 1, WITH_AVX512_VNNI = 2, WITH_AVX512_BF16 = 4, WITH_AMX = 8 };

typedef struct simd_level {
    const char *name;
    int entry; /* which of a kernel's entries runs */
    unsigned extensions;
} simd_level;

/* The level that CUBE_SIMD names, or else the best that the CPU has. */
cube_status cube__choose_simd(const simd_level **level);

/* Asks Linux, the first time, to let the process use AMX. That makes every signal's frame 8 KB
 * larger, so it waits for a matmul, and is refused if a thread's signal stack is too small. */
bool cube__may_use_amx(void);

#endif
