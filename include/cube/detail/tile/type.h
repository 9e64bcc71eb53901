/* A tile's type holds `cube__lanes`, and carries the rest as constants. Those of its layout are for
 * spread tiles on every target, since the host's pass works out what shared memory a GPU needs. */
#ifndef CUBE_DETAIL_TILE_TYPE_H
#define CUBE_DETAIL_TILE_TYPE_H

/* Of a staged tile: where it lies, and on the CPU its strides. It is `fresh` while its stream
 * evaluates fetches. For an accumulator, see cuda/pool.h. */
typedef struct cube__tile_state {
    const char *data;
    const char *label;
    size_t strides[2];
    bool fresh;
} cube__tile_state;

#define CUBE__TILE_MEMBERS(Lane, dtype, rank, a, b, c, kind, units, width, blocks, lanes) \
    CUBE__TILE_ALIGNMENT Lane cube__lanes[lanes]; \
    cube__tile_state cube__state; \
    CUBE__CARRY(cube__tile_dtype, dtype); \
    CUBE__CARRY(cube__tile_rank, rank); \
    CUBE__CARRY(cube__extent_0, a); \
    CUBE__CARRY(cube__extent_1, b); \
    CUBE__CARRY(cube__extent_2, c); \
    CUBE__CARRY(cube__tile_kind, kind); \
    CUBE__CARRY(cube__tile_units, units); \
    CUBE__CARRY(cube__tile_width, width); \
    CUBE__CARRY(cube__tile_blocks, blocks);

/* C cannot ask for a member, so there a tile is told by its alignment. */
#ifdef __cplusplus
#define CUBE__TILE_ALIGNMENT
/* It takes no type, since nvcc may spell one as a typedef that is out of scope. */
template <size_t dtype, size_t rank, size_t a, size_t b, size_t c, size_t kind, size_t units,
          size_t width, size_t blocks, size_t lanes>
struct cube_tile {
    typedef cube__pick<dtype == CUBE_BOOL, uint8_t, cube__compute<cube__type_tagged<(dtype ?: 1)>>>
        Lane;
    CUBE__TILE_MEMBERS(Lane, dtype, rank, a, b, c, kind, units, width, blocks, lanes)
};
#define CUBE__TILE_STRUCT(Lane, dtype, rank, a, b, c, kind, units, width, blocks, lanes) \
    cube_tile<(dtype), (rank), (a), (b), (c), (kind), (units), (width), (blocks), (lanes)>

/* Overloads, for the same reason. */
template <size_t... numbers> CUBE__ANYWHERE short cube__tile_test(const cube_tile<numbers...> &);
template <class A> CUBE__ANYWHERE char cube__tile_test(const A &);
#define CUBE__IS_TILE(x) (sizeof cube__tile_test(x) > 1)

#else
#define CUBE__TILE_ALIGNMENT __attribute__((aligned(64)))
// clang-format off
#define CUBE__TILE_STRUCT(...) struct { CUBE__TILE_MEMBERS(__VA_ARGS__) }
// clang-format on
#define CUBE__IS_TILE(x) (__alignof__(__typeof__(x)) == 64 && !CUBE__IS_VECTOR(x))
#endif

#define CUBE__DECLARE_TILE(prefix, Type, units, lanes, ...) \
    CUBE__REQUIRE(CUBE__COUNT(__VA_ARGS__) <= 3, "a tile has 1 to 3 axes"); \
    CUBE__DECLARE_PLAIN(prefix, Type, (units) ?: 1, lanes, CUBE__COUNT(__VA_ARGS__), \
                        CUBE__THREE_AXES(1, __VA_ARGS__))
#define CUBE__DECLARE_PLAIN(...) CUBE__DECLARE_PLAIN_NOW(__VA_ARGS__)
#define CUBE__DECLARE_PLAIN_NOW(prefix, Type, units, lanes, rank, a, b, c) \
    CUBE__REQUIRE_TILE(Type, a, b, c); \
    prefix CUBE__PLAIN_STRUCT(Type, CUBE__PLAIN_TILE, (units), CUBE__PIECE_WIDTH(lanes, c), rank, \
                              a, b, c)
#define CUBE__PLAIN_STRUCT(Type, kind, units, width, rank, a, b, c) \
    CUBE__STRUCT_OF(Type, rank, a, b, c, kind, units, width, 0, \
                    CUBE__PLAIN_LANES(units, width, a, b, c))
#define CUBE__PLAIN_LANES(units, width, a, b, c) \
    (CUBE__DIVIDE_UP((a) * (b)*CUBE__DIVIDE_UP(c, width), units) * (width))
#define CUBE__REQUIRE_TILE(Type, a, b, c) \
    CUBE__REQUIRE(CUBE__BUILT_IN(Type), "a tile holds numbers, not structs"); \
    CUBE__REQUIRE((a) > 0 && (b) > 0 && (c) > 0 && 1LL * (a) * (b) * (c) <= 65536, \
                  "a tile has from 1 to 65536 elements")
#define CUBE__STRUCT_OF(Type, rank, a, b, c, kind, units, width, blocks, lanes) \
    CUBE__TILE_STRUCT(CUBE__PICK_TYPE(CUBE__SAME(Type, bool), uint8_t, cube_compute(Type)), \
                      CUBE__BUILT_IN(Type), rank, a, b, c, kind, units, width, blocks, \
                      CUBE__SPREAD ? (size_t)(lanes) : (size_t)(a) * (b) * (c))

/* The last three of the arguments, with `filler` before them if there are fewer. */
#define CUBE__THREE_AXES(filler, ...) \
    CUBE__FIRST_THREE( \
        CUBE__LAST_FIRST(CUBE__LAST_FIRST(CUBE__LAST_FIRST(filler, filler, __VA_ARGS__))), ~)
#define CUBE__FIRST_THREE(...) CUBE__FIRST_THREE_NOW(__VA_ARGS__)
#define CUBE__FIRST_THREE_NOW(a, b, c, ...) a, b, c

/* `lanes`, or for a short row the power of two that covers it. */
#define CUBE__PIECE_WIDTH(lanes, c) \
    ((size_t)(c) >= (lanes) ? (lanes) : (c) > 8 ? 16 : (c) > 4 ? 8 : (c) > 2 ? 4 : (c))

#define CUBE__TILE_LANE(tile) CUBE__TYPE((tile).cube__lanes[0])
#define CUBE__TILE_RANK(tile) ((int)CUBE__CARRIED(tile, cube__tile_rank))
#define CUBE__TILE_DTYPE(tile) ((int)CUBE__CARRIED(tile, cube__tile_dtype))
#define CUBE__TILE_STEPS(tile) \
    ((uint32_t)(sizeof(tile).cube__lanes / sizeof(tile).cube__lanes[0]) / CUBE__TILE_WIDTH(tile))
#define CUBE__FULL_AXIS(tile, axis) ((axis) + 3 - CUBE__TILE_RANK(tile))
#define CUBE__EXTENT(tile, full_axis) \
    ((uint32_t)((full_axis) == 0   ? CUBE__CARRIED(tile, cube__extent_0) \
                : (full_axis) == 1 ? CUBE__CARRIED(tile, cube__extent_1) \
                                   : CUBE__CARRIED(tile, cube__extent_2)))
#define CUBE__EXTENTS(tile) \
    CUBE__CARRIED(tile, cube__extent_0), CUBE__CARRIED(tile, cube__extent_1), \
        CUBE__CARRIED(tile, cube__extent_2)
#define CUBE__TILE_ROWS(tile) \
    (CUBE__CARRIED(tile, cube__extent_0) * CUBE__CARRIED(tile, cube__extent_1))
#define CUBE__TILE_SIZE(tile) (CUBE__TILE_ROWS(tile) * CUBE__CARRIED(tile, cube__extent_2))

#define CUBE__TILE_KIND(tile) ((uint32_t)CUBE__CARRIED(tile, cube__tile_kind))
#define CUBE__SPREAD_UNITS(tile) ((uint32_t)CUBE__CARRIED(tile, cube__tile_units))
#define CUBE__SPREAD_WIDTH(tile) ((uint32_t)CUBE__CARRIED(tile, cube__tile_width))
#define CUBE__SPREAD_BLOCKS(tile) ((uint32_t)CUBE__CARRIED(tile, cube__tile_blocks))
#define CUBE__TILE_WIDTH(tile) \
    ((uint32_t)(CUBE__SPREAD ? CUBE__CARRIED(tile, cube__tile_width) \
                             : CUBE__CARRIED(tile, cube__extent_2)))

/* Whether each four planes hold 64 rows that wgmma can sum. */
#define CUBE__SUITS_WGMMA(tile) \
    (CUBE__TILE_KIND(tile) == CUBE__ACCUMULATOR && sizeof(tile).cube__lanes[0] == 4 && \
     CUBE__SPREAD_UNITS(tile) % (CUBE__GROUP_UNITS * (CUBE__SPREAD_BLOCKS(tile) ?: 1)) == 0)

#define CUBE__REQUIRE_WRITABLE(tile) \
    CUBE__REQUIRE(CUBE__TILE_KIND(tile) != CUBE__STAGED_TILE, \
                  "a fetched tile is read-only; cube_tile_copy brings it into a cube_tile")

/* A named type may have been made for a kernel of another size. */
#define CUBE__NAME_LAYOUT(name, tile) \
    const cube__layout name = {{CUBE__EXTENTS(tile)}, \
                               CUBE__SPREAD ? CUBE__SPREAD_UNITS(tile) : 1, \
                               CUBE__TILE_WIDTH(tile), \
                               CUBE__SPREAD ? CUBE__SPREAD_BLOCKS(tile) : 0, \
                               CUBE__TILE_KIND(tile)}; \
    CUBE__CHECK(name.kind == CUBE__STAGED_TILE || cube__units_on(0) == name.units, \
                "the tile's type is for this kernel's cube_units")

/* The same, for an operation that reads or writes the lanes. */
#define CUBE__BIND_LAYOUT(name, tile) \
    CUBE__NAME_LAYOUT(name, tile); \
    CUBE__SETTLE(tile); \
    CUBE__LOAD_IF_STAGED(name, tile)

/* cube_transposed(tile) is ()(tile). */
#define CUBE__IS_FLIPPED CUBE__IS_MARKED
#define CUBE__UNFLIPPED(x) CUBE__IF(CUBE__IS_MARKED(x))(CUBE__UNMARK, CUBE__OPEN)(x)
#define CUBE__FLIPPED_EXTENT(tile, flipped, axis) \
    CUBE__EXTENT(tile, (flipped) && (axis) ? 3 - (axis) : (axis))

/* Subtracting pointers to arrays of two shapes is an error that shows both. Each side is a rank and
 * three extents. */
struct cube_tile_shapes_differ {
    char unused;
};
#define CUBE__REQUIRE_SHAPE(fits, one, other) \
    { \
        CUBE__NAME_SHAPE(cube__One, CUBE__OPEN one) \
        CUBE__NAME_SHAPE(cube__Other, CUBE__OPEN other) \
        typedef CUBE__PICK_TYPE(fits, cube__One, cube__Other) cube__Two; \
        (void)sizeof((cube__One *)0 - (cube__Two *)0); \
    }
#ifdef __cplusplus
#define CUBE__SHAPE_BY_RANK(rank, A, B, C) cube__pick<(rank) == 1, A, cube__pick<(rank) == 2, B, C>>
#else
#define CUBE__SHAPE_BY_RANK(rank, A, B, C) \
    CUBE__PICK_TYPE((rank) == 1, __typeof__(A), \
                    CUBE__PICK_TYPE((rank) == 2, __typeof__(B), __typeof__(C)))
#endif
#define CUBE__NAME_SHAPE(...) CUBE__NAME_SHAPE_NOW(__VA_ARGS__)
#define CUBE__NAME_SHAPE_NOW(Name, rank, a, b, c) \
    typedef CUBE__SHAPE_BY_RANK(rank, struct cube_tile_shapes_differ[c], \
                                struct cube_tile_shapes_differ[b][c], \
                                struct cube_tile_shapes_differ[a][b][c]) Name;
#define CUBE__SHAPE_OF(tile) (CUBE__TILE_RANK(tile), CUBE__EXTENTS(tile))

/* The tile must have this rank and these three extents. */
#define CUBE__REQUIRE_EXTENTS(tile, rank, a, b, c) \
    CUBE__REQUIRE_SHAPE(CUBE__EXTENT(tile, 0) == (a) && CUBE__EXTENT(tile, 1) == (b) && \
                            CUBE__EXTENT(tile, 2) == (c), \
                        CUBE__SHAPE_OF(tile), (rank, a, b, c))

#define CUBE__FLIPPED_SHAPE(tile, flipped) \
    ((flipped) && CUBE__TILE_RANK(tile) == 1 ? 2 : CUBE__TILE_RANK(tile), CUBE__EXTENT(tile, 0), \
     CUBE__FLIPPED_EXTENT(tile, flipped, 1), CUBE__FLIPPED_EXTENT(tile, flipped, 2))

#endif
