/* The rows of the table of operations. Each is a kernel from x and z to y, of one type and shape.
 */
#ifndef CUBE_BENCH_OPERATIONS_H
#define CUBE_BENCH_OPERATIONS_H

#include <cube/cube.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The three tensors stay in the second cache. A tile is TILE_ROWS whole rows. */
enum { ROWS = 64, COLUMNS = 128, ELEMENTS = ROWS * COLUMNS, TILE_ROWS = 16 };

/* `lanes` is the kernel's config, and 0 for a tile kernel, which has none. */
typedef struct operation {
    const char *name;
    const cube_kernel *const *kernel;
    cube_dtype dtype;
    size_t lanes;
} operation;

void add_operation(operation row);

typedef struct q8_block {
    f16 scale;
    i8 values[32];
} q8_block;

/* A kernel from x and z to y, of which the last two are f32, and the same work in intrinsics. */
typedef struct duel {
    const char *name;
    const cube_kernel *const *kernel;
    cube_dtype from;
    size_t each; /* the elements that a unit takes; those that take a row go round the rows */
    void (*by_hand)(float *y, const void *x, const float *z);
} duel;

extern const duel duels[];
cube_extern(sum_in_cube);

#ifdef __cplusplus
}
#endif

#define ADD_OPERATION(label, name, lanes) \
    __attribute__((constructor)) static void cube_local(add_##name)(void) { \
        const operation row = {label, &cube_kernel_ref(name), cube_dtype_of(T), lanes}; \
        add_operation(row); \
    } \
    cube_extern(name)

/* The expression makes a vector from the vectors a and b. */
#define VECTOR_OPERATION(name, ...) \
    cube_extern(vector_##name); \
    cube_kernel(vector_##name, cube_out(T, y), cube_in(T, x), cube_in(T, z), cube_units(64)) { \
        const usize at = ABSOLUTE_POS * cube_const(0); \
        __attribute__((unused)) cube_let(a, cube_load_vec(x, at, cube_const(0))); \
        __attribute__((unused)) cube_let(b, cube_load_vec(z, at, cube_const(0))); \
        cube_store_vec(y, at, (__VA_ARGS__)); \
    } \
    ADD_OPERATION(#name, vector_##name, cube_const(0))

/* The statements make the tile `a` from itself, which comes from x at `row`. */
#define TILE_OPERATION(name, ...) \
    cube_extern(tile_##name); \
    cube_tile_kernel(tile_##name, cube_out(T, y, 2), cube_in(T, x, 2), cube_in(T, z, 2)) { \
        const usize row = CUBE_POS * TILE_ROWS; \
        cube_tile(T, a, TILE_ROWS, COLUMNS); \
        cube_tile_load(a, x, cube_at(row, 0), 0); \
        __VA_ARGS__; \
        cube_tile_store(y, a, cube_at(row, 0)); \
    } \
    ADD_OPERATION(#name, tile_##name, 0)

#endif
