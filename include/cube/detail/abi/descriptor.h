/* What a compiled kernel tells libcube about itself. libcube accepts every version from 1 on, and
 * a descriptor grows by its extension alone. */
#ifndef CUBE_DETAIL_ABI_DESCRIPTOR_H
#define CUBE_DETAIL_ABI_DESCRIPTOR_H

#include "../../types.h"

CUBE__BEGIN_C

#define CUBE__ABI_VERSION 2
#define CUBE__MAX_PARAMETERS 24
#define CUBE__MAX_CONSTANTS 8
#define CUBE__MAX_ARGUMENT_BYTES 4096
#define CUBE__MAX_BLOCK_BYTES (CUBE__MAX_ARGUMENT_BYTES + 128) /* with a cube__allowance */
#define CUBE__MAX_CLUSTER 8
#define CUBE__MAX_EXPORTED 1024

/* The tokens of a tuple's shape: see tuple.h. */
enum { CUBE__LEAF_TOKEN = 1, CUBE__OPEN_TOKEN, CUBE__CLOSE_TOKEN };

enum { CUBE__SCALAR = 1, CUBE__BY_VALUE, CUBE__INPUT, CUBE__OUTPUT, CUBE__PART };

/* One parameter. In the argument block, a view is its address and then its length (rank 0, which
 * means flat) or `rank` extents and `rank` strides. */
typedef struct cube__parameter {
    const char *name;
    uint32_t kind;
    uint32_t dtype;
    uint32_t alignment; /* of the element type */
    uint32_t rank;
    uint32_t offset;     /* in the argument block */
    uint64_t details[4]; /* a value's kinds and shape, a part's extents, or a box */
} cube__parameter;

struct cube__place;
typedef void cube__entry(const void *arguments, const struct cube__place *first);
enum { CUBE__BASELINE, CUBE__AVX2, CUBE__AVX512, CUBE__SIMD_LEVELS };

/* A kernel's flags, in 31 bits. libcube refuses one that it does not know. Version 1 may have
 * stray bits, so a new flag is read only from later versions. */
enum {
    CUBE__UNCHECKED = 1,
    CUBE__DENY_CHECKS = 2,
    CUBE__SKIPPED = 8,
    CUBE__SIMULATED = 16,
    CUBE__TILED = 32,
    CUBE__DEPENDENT = 64,
    CUBE__POOLED = 128,     /* its arguments have a cube__allowance */
    CUBE__LOADED = 1 << 16, /* from a module */
    CUBE__KNOWN_FLAGS = CUBE__UNCHECKED | CUBE__DENY_CHECKS | CUBE__SKIPPED | CUBE__SIMULATED |
                        CUBE__TILED | CUBE__DEPENDENT | CUBE__POOLED | CUBE__LOADED
};

/* The launch bound of a GPU kernel whose body was not built: anything but its cube_units. */
#define CUBE__STUB_UNITS(units) ((units) == 3 ? 5 : 3)

#define CUBE__HOPPER_MARK 128

/* What find_gpu_code returns with a function of the current context. With a kernel's handle it
 * returns 0, and anything else is CUDA's error. */
enum { CUBE__FOUND_FUNCTION = -1 };

/* What some code takes from the pool on a GPU. Tiles that are fetched outside streams add up. Of
 * the rest, the largest at each level of nesting counts. */
enum { CUBE__POOL_LEVELS = 4 };
typedef struct cube__pool_need {
    uint32_t kept;
    uint32_t levels[CUBE__POOL_LEVELS];
    uint32_t spare;  /* that streams could use for more stages */
    uint32_t hopper; /* whether a product would use wgmma */
} cube__pool_need;

/* A kernel's body, and the helpers that it may call: those of its instance, and of its file. */
enum { CUBE__BODY_NEED, CUBE__INSTANCE_NEED, CUBE__FILE_NEED, CUBE__NEEDS_OF_POOL };

/* The part of a descriptor that grows. A new field goes last, and zero must mean what kernels did
 * without it. If an older libcube must not ignore the field, it comes with a flag. */
typedef struct cube__extension {
    size_t bytes;                                    /* its size when the kernel was compiled */
    const char *constant_names[CUBE__MAX_CONSTANTS]; /* null where the config has none */
    const cube__pool_need *pool_needs[CUBE__NEEDS_OF_POOL];
    /* Finds a kernel of the same file, whose launch bound is CUBE__HOPPER_MARK if it has wgmma. */
    int (*find_probe)(void **handle);
} cube__extension;

/* One instance of a kernel. The kernel itself is its last instance. */
struct cube_kernel {
    uint32_t version;
    uint32_t flags;
    const char *name;
    const struct cube_kernel *previous;
    uint32_t types[2]; /* T and U, or 0 */
    uint32_t constant_count;
    int64_t constants[CUBE__MAX_CONSTANTS];
    const cube__parameter *parameters; /* ends with a null name */
    uint32_t argument_bytes;
    uint32_t needs;
    uint32_t units[3];   /* 0 when any size will do */
    uint32_t cluster[3]; /* 0 when there is none */
    uint32_t resident;
    uint32_t group; /* of a persistent kernel, else 0 */
    cube__entry *host[CUBE__SIMD_LEVELS];
    /* The program and a shared libcube each hold a CUDA runtime, and a kernel registers with the
     * program's. So the program looks up the handle, which the driver accepts. */
    int (*find_gpu_code)(void **handle);
    cube__extension extension; /* version 1 ends before it, so read it by cube__extension_of */
};

/* The second name is null unless this program or shared library defines the kernel itself. */
#define CUBE__DECLARE_KERNEL(name) \
    CUBE__EXTERN const struct cube_kernel *const CUBE__CAT(cube_kernel_, name), \
        *const CUBE__CAT(cube__own_, name) __attribute__((weak, visibility("hidden")))

/* The kernel's extension, with zeros for the fields that it is too old to have. */
static inline cube__extension cube__extension_of(const struct cube_kernel *kernel) {
    cube__extension known = CUBE__ZEROS;
    const size_t given = kernel->version > 1 ? kernel->extension.bytes : 0;
    __builtin_memcpy(&known, &kernel->extension, given < sizeof known ? given : sizeof known);
    known.bytes = sizeof known;
    return known;
}

CUBE__END_C

#endif
