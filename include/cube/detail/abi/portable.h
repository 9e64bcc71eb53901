/* What the portable target's kernels and libcube agree on. An entry point takes:
 *
 *   a buffer with the cube__portable_state
 *   its dynamic shared memory: the bytes that the launch gave, and then the pool
 *   a cube__portable_head
 *   for each view, its buffer, and then its part of the argument block, with an offset for an
 * address for each other parameter, its bytes, rounded up to a multiple of 8
 *
 * In SPIR-V a cube is one row of units, and the launch's global offsets are its true sizes. */
#ifndef CUBE_DETAIL_ABI_PORTABLE_H
#define CUBE_DETAIL_ABI_PORTABLE_H

#include "abi.h"

CUBE__BEGIN_C

typedef struct cube__portable_head {
    uint64_t kernel; /* for the report of a fault */
    uint32_t given, room;
    uint64_t launch; /* counts from 1 */
} cube__portable_head;

/* The log has a record for each print: the format's text, and then each argument after a byte for
 * its kind. A text ends with a zero, and a number has 8 bytes. A record with no room is left out.
 */
enum { CUBE__LOG_BYTES = 1 << 20 };
enum { CUBE__LOG_END, CUBE__LOG_INTEGER, CUBE__LOG_F32, CUBE__LOG_F64, CUBE__LOG_TEXT };

typedef struct cube__portable_state {
    uint32_t faulted, logged;
    uint64_t stopped; /* the newest launch that faulted */
    uint64_t kernel;
    uint32_t unit, units[3]; /* UNIT_POS, and the sizes that make its place */
    cube_fault fault;
    char log[CUBE__LOG_BYTES];
} cube__portable_state;

/* A place in cube__meet is a multiple of CUBE__PLACE_KINDS, plus its kind. */
enum { CUBE__RETURNED, CUBE__AT_CUBE, CUBE__AT_PLANE, CUBE__ALL_RETURNED, CUBE__PLACE_KINDS };

/* OpenCL code for kernels that were built ahead of time. It has modules from `cube embed`, or else
 * `files`: sources to compile at first use, packed as src/host/compile/headers.c says. */
typedef struct cube__embedded {
    struct cube__embedded *next;
    const struct cube_kernel *const *const *kernels; /* some may be null */
    size_t kernel_count;
    struct {
        const char *bytes;
        size_t size;
    } modules[2]; /* SPIR-V and PTX */
    const char *files;
} cube__embedded;

CUBE__API void cube__add_embedded(cube__embedded *code);
CUBE__API void cube__remove_embedded(cube__embedded *code);

CUBE__END_C

#endif
