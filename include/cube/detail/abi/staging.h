/* Staged tiles, as kernels and libcube agree on them. The pool is the shared memory that a tile
 * kernel's operations take and give back, like a stack. */
#ifndef CUBE_DETAIL_ABI_STAGING_H
#define CUBE_DETAIL_ABI_STAGING_H

#include "async.h"

CUBE__BEGIN_C

#define CUBE__POOL_GRAIN CUBE__SWIZZLED_BLOCK
#define CUBE__MOST_STAGES 8
#define CUBE__DIVIDE_UP(a, b) (((a) + (b)-1) / (b))
#define CUBE__ROUND_UP(a, b) (CUBE__DIVIDE_UP(a, b) * (b))

/* Follows the header in the arguments of a CUBE__POOLED kernel. The first `given` bytes of dynamic
 * shared memory are those of cube_shared_bytes. Of the pool after them, `room` is what operations
 * must have, and `spare` is for deeper streams. */
typedef struct cube__allowance {
    uint32_t given, room, spare;
} cube__allowance;

/* `top` counts from the pool's start, and `used` is the part of it that came out of `room`. */
typedef struct cube__pool {
    uint32_t top, used, room, spare;
} cube__pool;

/* A staged tile is cut into panels of 32, 64 or 128 bytes of each row, which lie one after another
 * with their 16-byte chunks swizzled, as TMA writes them and wgmma reads them. A panel has the rows
 * of all layers. Zeros fill both axes up to what one instruction reads. That would waste most of
 * a tile with few rows, so a fetch of one is `flat`: one panel of whole chunks, with no swizzle. */
typedef struct cube__staging {
    uint32_t dtype, size;
    uint32_t layers, rows, columns;
    bool flat;
} cube__staging;

#define CUBE__PANEL_FOR(size, columns) \
    ((size) == 8                                             ? 128U \
     : (size) * (columns) <= 32 && (size) < 4                ? 32U \
     : (size) * (columns) <= 64 || (size) * (columns) == 192 ? 64U \
                                                             : 128U)
#define CUBE__PADDED_ROWS(size, rows) CUBE__ROUND_UP(rows, (size) == 1 ? 32U : 16U)
#define CUBE__STAGED_BYTES(size, layers, rows, columns) \
    CUBE__ROUND_UP((layers)*CUBE__PADDED_ROWS(size, rows) * \
                       CUBE__ROUND_UP((size) * (columns), CUBE__PANEL_FOR(size, columns)), \
                   CUBE__POOL_GRAIN)

/* A cube_streamed parameter has a tensor map for each of these boxes: (name, bytes, rows). */
#define CUBE__STREAM_BOXES(row) row(TALL, 128, 64) row(FLAT, 128, 16) row(NARROW, 64, 64)
#define CUBE__BOX_NAME(name, bytes, rows) CUBE__##name##_BOX,
enum { CUBE__STREAM_BOXES(CUBE__BOX_NAME) CUBE__BOX_KINDS };

/* Among its `details`, CUBE__BOX_MAP is the offset of these. */
typedef struct cube__stream_maps {
    cube__tensor_map boxes[CUBE__BOX_KINDS];
} cube__stream_maps;

/* And this is the offset of a word that says whether the launch has built them. */
enum { CUBE__MAPS_BUILT = CUBE__BOX_WIDTH };

/* One operand of a tile product. Its lines are the rows of the left one or the columns of the right
 * one. They are the rows of the staged tile if it is `deep`, and else its columns. */
typedef struct cube__staged_operand {
    cube__staging shape;
    bool deep;
    uint32_t first; /* where the product starts along the depth */
    const char *data;
    const char *name;
} cube__staged_operand;

/* The elements that one unit holds of a tile, for the simulator. */
typedef struct cube__held_place {
    uint32_t lane, layer, row, column;
} cube__held_place;

typedef struct cube__held_elements {
    void *lanes;
    const cube__held_place *places;
    uint32_t count;
} cube__held_elements;

/* One unit's share of a tile product. With no `a.data`, the left operand is in `held`. */
typedef struct cube__tile_product {
    cube__site site;
    cube__staged_operand a, b;
    uint32_t depth;
    bool tf32, in_flight;
    cube__held_elements sums, held;
} cube__tile_product;

/* A chunk of 16 bytes in a staged tile. Its elements `low` up to `high` come from a view, `stride`
 * bytes apart, and the others are zeros. */
typedef struct cube__chunk {
    char *to;
    const char *from;
    size_t stride;
    uint32_t size, low, high;
} cube__chunk;

/* What a unit on the GPU keeps in registers. */
typedef struct cube__simulated_pool {
    cube__pool pool;
    char *start;
    uint32_t flight, newest;
} cube__simulated_pool;

CUBE__API cube__simulated_pool *cube__sim_pool(void *runtime);
CUBE__API void cube__sim_multiply_tiles(void *runtime, const cube__tile_product *product);

/* `from` names the view, and says where it lies. */
CUBE__API void cube__sim_copy_chunk(void *runtime, const cube__access *from, const char *name,
                                    const cube__chunk *chunk);
CUBE__API void cube__sim_load_box(void *runtime, cube__site site, const char *name,
                                  const char *shared_name, const cube__tensor_map *map,
                                  const uint32_t *at, char *shared, cube_barrier barrier);
CUBE__API void cube__sim_expect(void *runtime, cube_barrier barrier, uint32_t bytes);
CUBE__API void cube__sim_arrive_after_copies(void *runtime, cube_barrier barrier);
CUBE__API void cube__sim_drop_barrier(void *runtime, cube_barrier barrier);

/* A stream's fetches must not be written from its beginning, whose time the first gives, until it
 * stops watching them. */
CUBE__API uint32_t cube__sim_begin_watching(void *runtime);
CUBE__API void cube__sim_watch(void *runtime, const cube__access *access, uint32_t since);
CUBE__API void cube__sim_stop_watching(void *runtime);

CUBE__END_C

CUBE__INLINE uint32_t cube__panel_of(cube__staging shape) {
    return shape.flat ? CUBE__ROUND_UP(shape.size * shape.columns, 16)
                      : CUBE__PANEL_FOR(shape.size, shape.columns);
}

CUBE__INLINE uint32_t cube__padded_rows(cube__staging shape) {
    return shape.flat ? shape.rows : CUBE__PADDED_ROWS(shape.size, shape.rows);
}

CUBE__INLINE uint32_t cube__panel_count(cube__staging shape) {
    return CUBE__DIVIDE_UP(shape.size * shape.columns, cube__panel_of(shape));
}

CUBE__INLINE uint32_t cube__panel_pitch(cube__staging shape) {
    return shape.layers * cube__padded_rows(shape) * cube__panel_of(shape);
}

/* The row counts through all layers. */
CUBE__INLINE uint32_t cube__staged_offset(cube__staging shape, uint32_t row, uint32_t byte) {
    const uint32_t panel = cube__panel_of(shape);
    if (shape.flat)
        return row * panel + byte;
    return byte / panel * cube__panel_pitch(shape) + row * panel +
           (byte % panel ^ (row * panel / 8 & (panel - 16)));
}

CUBE__INLINE uint32_t cube__operand_offset(cube__staged_operand operand, uint32_t layer,
                                           uint32_t line, uint32_t k) {
    const uint32_t top = operand.shape.layers > 1 ? layer * cube__padded_rows(operand.shape) : 0;
    k += operand.first;
    return cube__staged_offset(operand.shape, top + (operand.deep ? line : k),
                               (operand.deep ? k : line) * operand.shape.size);
}

#endif
