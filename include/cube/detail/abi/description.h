/* What a cubin from cube_compile holds in place of descriptors, which only nvcc's host pass makes.
 * None of it has pointers, so libcube reads it straight from the file. */
#ifndef CUBE_DETAIL_ABI_DESCRIPTION_H
#define CUBE_DETAIL_ABI_DESCRIPTION_H

#include "descriptor.h"

#define CUBE__DESCRIPTION_VERSION 1
enum { CUBE__NAME_BYTES = 128 };

typedef struct cube__described_parameter {
    char name[CUBE__NAME_BYTES];
    uint32_t kind, dtype, alignment, rank, offset;
    uint64_t details[4];
} cube__described_parameter;

/* The variable ID_description describes the function ID_gpu. `owners` has a number for each of a
 * descriptor's pool_needs, and the first rises through the file. */
typedef struct cube__description {
    uint32_t version, owners[CUBE__NEEDS_OF_POOL];
    uint32_t flags, types[2], constant_count;
    int64_t constants[CUBE__MAX_CONSTANTS];
    uint32_t argument_bytes, needs, units[3], cluster[3], resident, group;
    char name[CUBE__NAME_BYTES], constant_names[CUBE__MAX_CONSTANTS + 1][CUBE__NAME_BYTES];
    cube__described_parameter parameters[CUBE__MAX_PARAMETERS + 1];
} cube__description;

/* What one operation adds to a cube__pool_need. Its variable has cube__pool_note in its name. */
typedef struct cube__noted_need {
    uint32_t owner, level, bytes, spare, hopper;
} cube__noted_need;

#endif
