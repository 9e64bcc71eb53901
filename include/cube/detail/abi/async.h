/* What kernels tell the simulator about asynchronous work. Other units may run during each call. */
#ifndef CUBE_DETAIL_ABI_ASYNC_H
#define CUBE_DETAIL_ABI_ASYNC_H

#include "abi.h"

CUBE__BEGIN_C

#define CUBE__MAX_BULK_RANK 5
#define CUBE__MAX_BARRIERS 128
#define CUBE__GROUP_UNITS 128U

/* A swizzled row. Its 16-byte chunks trade places by the row's number in a block of 8. */
#define CUBE__SWIZZLED_ROW 128U
#define CUBE__SWIZZLED_BLOCK 1024U
#define CUBE__SWIZZLE(address) ((address) ^ ((address) >> 3 & 0x70))

/* One barrier object, in shared memory. */
typedef struct cube_barrier {
    uint64_t *cube__cell;
    const char *cube__name;
} cube_barrier;

/* The cube in a cluster that an operation reaches, where it may be the unit's own. */
#define CUBE__OWN_CUBE UINT32_MAX

/* Each unit has these queues of work, which it commits in batches that finish in order. */
enum { CUBE__COPIES, CUBE__STORES, CUBE__PRODUCTS, CUBE__QUEUES };
#define CUBE__MAX_PENDING 7

/* A box of tf32 is swizzled too. */
enum { CUBE__PLAIN_BOX, CUBE__SWIZZLED_BOX, CUBE__TF32_BOX };

/* What a cube_bulk_in or cube_bulk_out moves at a time. `map` is the GPU's own description. */
typedef struct cube__bulk_box {
    const void *map;
    uint32_t rows, columns;
    uint8_t form;
} cube__bulk_box;

/* The `details` of its parameter. The last is the offset of its map in the argument block. */
enum { CUBE__BOX_ROWS, CUBE__BOX_WIDTH, CUBE__BOX_FORM, CUBE__BOX_MAP };

typedef struct __attribute__((aligned(128))) cube__tensor_map {
    uint64_t opaque[16];
} cube__tensor_map;

/* A copy of one box between a tensor and shared memory. Axes go from the innermost. */
typedef struct cube__bulk {
    cube__site site;
    cube__bulk_box box;
    const char *name, *shared_name;
    char *data, *shared;
    uint32_t size, rank;
    size_t shape[CUBE__MAX_BULK_RANK], strides[CUBE__MAX_BULK_RANK], at[CUBE__MAX_BULK_RANK];
} cube__bulk;

/* The newest product that uses a fragment or an operand: 1 + the number of its batch, or 0. */
typedef struct cube__mark {
    uint32_t batch;
    cube__site site;
} cube__mark;

enum { CUBE_TRANSPOSE_A = 1, CUBE_TRANSPOSE_B = 2 };

/* One unit's share of a group's product. A is at `a`, or else in `words`. */
typedef struct cube__product_share {
    cube__site site;
    uint32_t dtype, columns, transposes;
    bool adds;
    void *lanes;
    const uint32_t *words;
    const char *a, *b;
    const char *a_name, *b_name;
} cube__product_share;

CUBE__API void cube__sim_commit(void *runtime, uint32_t queue);
CUBE__API void cube__sim_drain(void *runtime, uint32_t queue, uint32_t pending);
CUBE__API void cube__sim_copy(void *runtime, const cube__access *to, const cube__access *from);
CUBE__API void cube__sim_fence_async(void *runtime);

/* `cubes` has a bit for each cube of the cluster that gets the box, or is 0 for this one. */
CUBE__API void cube__sim_bulk_load(void *runtime, const cube__bulk *bulk, cube_barrier barrier,
                                   uint32_t cubes);
CUBE__API void cube__sim_bulk_store(void *runtime, const cube__bulk *bulk);

CUBE__API void cube__sim_set_barrier(void *runtime, cube__site site, cube_barrier barrier,
                                     uint32_t arrivals);
CUBE__API void cube__sim_arrive(void *runtime, cube__site site, cube_barrier barrier,
                                uint32_t bytes, uint32_t cube);
CUBE__API void cube__sim_wait(void *runtime, cube__site site, cube_barrier barrier,
                              uint32_t parity);
CUBE__API void cube__sim_named(void *runtime, cube__site site, uint32_t number, uint32_t units,
                               bool waits);
CUBE__API void cube__sim_registers(void *runtime, cube__site site, uint32_t count, bool takes);

CUBE__API uint32_t cube__sim_cluster_pos(void *runtime);
CUBE__API uint32_t cube__sim_cluster_dim(void *runtime);
CUBE__API void cube__sim_cluster_sync(void *runtime, cube__site site);
CUBE__API void *cube__sim_remote(void *runtime, const void *address, uint32_t cube);
CUBE__API void cube__sim_wait_for_earlier(void *runtime);

/* Gives the mark for the registers that it uses. The second requires a mark's product to be done.
 */
CUBE__API uint32_t cube__sim_multiply(void *runtime, const cube__product_share *share);
CUBE__API void cube__sim_settled(void *runtime, cube__site site, const char *name, cube__mark used);
/* The same for an operand that is about to be filled, whose mark may never have been set. */
CUBE__API void cube__sim_refill(void *runtime, cube__site site, const char *name,
                                const uint32_t *words, cube__mark *used);

/* Makes an atomic load, which may give a value that is out of date. No other unit runs. */
CUBE__API void cube__sim_atomic_load(void *runtime, const cube__access *access, void *value);

/* See CUBE__THIS_CALL. The first is a hash of the return addresses from a frame upwards. */
CUBE__API uintptr_t cube__sim_call_chain(void *runtime, const void *frame);
CUBE__API void cube__sim_note_caller(void *runtime, const void *return_address);

CUBE__END_C

#endif
