/* What running kernels and libcube agree on. Released programs hold these layouts and numbers, so
 * none of them changes: a new need gets a new function. */
#ifndef CUBE_DETAIL_ABI_ABI_H
#define CUBE_DETAIL_ABI_ABI_H

#include "../../fault_record.h"
#include "descriptor.h"

CUBE__BEGIN_C

#define CUBE__STATIC_SHARED_BYTES 49152
#define CUBE__PLANE 32U

/* A place in the user's source. */
typedef struct cube__site {
    const char *file;
    uint32_t line;
} cube__site;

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
    uint32_t is_set;     /* see target/cpu/unit.h; it lies in what was padding */
} cube__place;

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

/* On the CPU `runtime` points to a pointer to one of these, which a kernel sets. It gets or puts
 * the place of the kernel's file. So libcube can serve a helper in another file, whose `runtime` is
 * null, and give it the field of the running unit's place at an offset. Outside a kernel that is 0.
 */
typedef void cube__place_keeper(cube__place *place, bool puts);
CUBE__API __attribute__((cold, pure)) uint64_t cube__cpu_position(size_t offset, size_t bytes);

CUBE__API extern __thread cube__place cube__sim_place;
CUBE__API __attribute__((const)) cube__place *cube__sim_here(void);

/* In the simulator `runtime` points to the unit's place. An access says whether other units ran. */
CUBE__API bool cube__sim_access(void *runtime, const cube__access *access);
CUBE__API void cube__sim_fence(void *runtime, uint32_t order, bool in_shared);

CUBE__END_C

#endif
