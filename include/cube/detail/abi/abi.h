/* What compiled kernels and libcube agree on. A change here raises CUBE__ABI_VERSION. */
#ifndef CUBE_DETAIL_ABI_ABI_H
#define CUBE_DETAIL_ABI_ABI_H

#include "../../fault.h"

CUBE__BEGIN_C

#define CUBE__ABI_VERSION 1
#define CUBE__MAX_PARAMETERS 24
#define CUBE__MAX_CONSTANTS 8
#define CUBE__MAX_ARGUMENT_BYTES 4096
#define CUBE__STATIC_SHARED_BYTES 49152
#define CUBE__MAX_CLUSTER 8
#define CUBE__MAX_EXPORTED 1024
#define CUBE__PLANE 32U

/* A place in the user's source. */
typedef struct cube__site {
    const char *file;
    uint32_t line;
} cube__site;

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

/* The start of every argument block. */
typedef struct cube__header {
    struct cube__gpu_state *state;
    const struct cube_kernel *kernel;
} cube__header;

/* What a unit on the CPU or in the simulator knows about itself. */
typedef struct cube__place {
    void *runtime;
    uint64_t absolute; /* ABSOLUTE_POS */
    uint64_t cube;     /* CUBE_POS */
    uint32_t cube_xyz[3];
    uint32_t cubes[3];
    uint32_t units[3];
    uint32_t unit; /* UNIT_POS */
    uint32_t unit_xyz[3];
    uint32_t unit_end;   /* one call runs the units from `unit` up to here */
    uint32_t waited;     /* once a unit waits, the later ones run on fibers of their own */
    uint32_t polls;      /* counts atomics since the unit last let others run */
    uint32_t in_element; /* see tile/leader.h */
} cube__place;

typedef void cube__entry(const void *arguments, const cube__place *first);
enum { CUBE__BASELINE, CUBE__AVX2, CUBE__AVX512, CUBE__SIMD_LEVELS };

enum {
    CUBE__UNCHECKED = 1,
    CUBE__DENY_CHECKS = 2,
    CUBE__SKIPPED = 8,
    CUBE__SIMULATED = 16,
    CUBE__TILED = 32,
    CUBE__DEPENDENT = 64,
    CUBE__LOADED = 1 << 16 /* from a module */
};

/* The launch bound of a GPU kernel whose body was not built: anything but its cube_units. */
#define CUBE__STUB_UNITS(units) ((units) == 3 ? 5 : 3)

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
     * program's. So the program looks up the handle, which both runtimes accept. */
    int (*find_gpu_code)(void **handle);
};

/* A client's fault record on the GPU. `report` is host memory that the device can write. */
typedef struct cube__gpu_report {
    uint32_t ready;
    const struct cube_kernel *kernel;
    cube_fault fault;
} cube__gpu_report;

typedef struct cube__gpu_state {
    uint64_t stopped; /* 1 + the grid id of the newest launch that faulted, or 0 */
    cube__gpu_report *report;
} cube__gpu_state;

/* Operations that combine two values. The last three are for atomics alone. */
enum {
    CUBE__ADD,
    CUBE__MULTIPLY,
    CUBE__MIN,
    CUBE__MAX,
    CUBE__AND,
    CUBE__OR,
    CUBE__XOR,
    CUBE__SUBTRACT,
    CUBE__EXCHANGE,
    CUBE__COMPARE_EXCHANGE
};

/* What units do when they meet. */
enum { CUBE__BARRIER, CUBE__REDUCE, CUBE__INCLUSIVE, CUBE__EXCLUSIVE, CUBE__SHUFFLE, CUBE__BALLOT };

typedef struct cube__meeting {
    cube__site site;
    uint8_t whole_cube; /* else one plane */
    uint8_t action;
    uint8_t operation;
    uint8_t dtype;
    uint32_t source; /* the lane that a shuffle reads */
    uint64_t bits;   /* this unit's value */
    uintptr_t call;  /* in the simulator, tells apart the inlined copies of one line */
} cube__meeting;

enum { CUBE__READ, CUBE__WRITE, CUBE__ATOMIC_READ, CUBE__ATOMIC_WRITE, CUBE__ATOMIC_UPDATE };

/* An access to `count` elements of `size` bytes, which the simulator sees just before it happens.
 */
typedef struct cube__access {
    cube__site site;
    const char *name;
    char *address;
    uint32_t size;
    uint32_t count;
    uint8_t kind;
    bool in_shared;
} cube__access;

/* How an atomic operation orders the accesses around it. */
typedef enum cube_order {
    CUBE_RELAXED = 0,
    CUBE_ACQUIRE = 1,
    CUBE_RELEASE = 2,
    CUBE_ACQ_REL = 3
} cube_order;

/* Tells cube_open that some linked kernel has no GPU code, or was built for the simulator. */
CUBE__API void cube__note_host_kernel(bool simulated);

/* Whether this thread is running a kernel, rather than the host code round it. */
CUBE__API __attribute__((cold)) bool cube__running_kernel(void);

/* The CPU backend and the simulator, as kernels call them. `shared` gives the memory of the
 * declaration at `key`; a null key means the dynamic memory, and sets *bytes. */
#define CUBE__DECLARE_RUNTIME(prefix) \
    CUBE__API __attribute__((cold, noreturn)) void prefix##fail( \
        void *runtime, uint32_t unit, cube_fault_kind kind, cube__site site, const char *name, \
        uint32_t axis, uint64_t index, uint64_t extent); \
    CUBE__API uint64_t prefix##meet(void *runtime, uint32_t unit, const cube__meeting *meeting); \
    CUBE__API void prefix##pause(void *runtime, uint32_t unit, cube__site site); \
    CUBE__API void *prefix##shared(void *runtime, uint32_t unit, cube__site site, \
                                   const char *name, const void *key, size_t *bytes)
CUBE__DECLARE_RUNTIME(cube__cpu_);
CUBE__DECLARE_RUNTIME(cube__sim_);

/* In the simulator `runtime` points to the unit's place. An access says whether other units ran. */
CUBE__API bool cube__sim_access(void *runtime, const cube__access *access);
CUBE__API void cube__sim_fence(void *runtime, uint32_t order, bool in_shared);

CUBE__END_C

#endif
