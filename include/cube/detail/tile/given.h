/* Checks that an operation is given tiles. If not, the rest of it compiles with stand-ins, so that
 * the mistake is one error. */
#ifndef CUBE_DETAIL_TILE_GIVEN_H
#define CUBE_DETAIL_TILE_GIVEN_H

#include "type.h"

typedef CUBE__TILE_STRUCT(float, CUBE_F32, 2, 1, 1, 1, 0, 32, 1, 0, 1) cube__no_tile;

/* The address of x if the constant `sound` holds, and else a pointer to Other. */
#ifdef __cplusplus
#define CUBE__ADDRESS_IF(sound, x, Other) cube__address_if<(sound) != 0, Other>(x)
template <bool sound, class Other, class A> CUBE__INLINE auto cube__address_if(A &&given) {
    if constexpr (sound)
        return &given;
    else
        return (Other *)&given;
}
#else
#define CUBE__ADDRESS_IF(sound, x, Other) (&__builtin_choose_expr(sound, x, CUBE__SOME(Other)))
#endif
#define CUBE__TILE_ADDRESS(x) CUBE__ADDRESS_IF(CUBE__IS_TILE(x), x, cube__no_tile)

#define CUBE__REQUIRE_TILES(sound) \
    CUBE__REQUIRE(sound, "this takes a tile; cube_tile_load or cube_fetch makes one from a view")

/* Declares `name` with a macro that takes its shape from a tile. */
#define CUBE__DECLARE_BESIDE(declare, Type, name, tile) \
    CUBE__REQUIRE_TILES(CUBE__IS_TILE(tile)); \
    CUBE__UNUSED const CUBE__LET cube__model_of_##name = CUBE__TILE_ADDRESS(tile); \
    declare(Type, name, (*cube__model_of_##name))

/* These call `operation` with the listed tiles and then the other arguments. The second gives a
 * value, and may stand in the arguments of the first. */
#define CUBE__ON_TILES(operation, tiles, ...) \
    do { \
        enum { cube__all_given = 1 CUBE__INNER_EACH(CUBE__AND_IS_TILE, ~, CUBE__OPEN tiles) }; \
        CUBE__REQUIRE_TILES(cube__all_given); \
        CUBE__INNER_EACH(CUBE__TAKE_GIVEN, ~, CUBE__OPEN tiles) \
        CUBE__CALL_WITH(operation, \
                        CUBE__REST(~CUBE__INNER_EACH(CUBE__AND_TAKEN, ~, CUBE__OPEN tiles)) \
                            __VA_OPT__(, ) __VA_ARGS__); \
    } while (0)
#define CUBE__OF_TILE(operation, tile, ...) \
    CUBE__VALUE(({ \
        CUBE__REQUIRE_TILES(CUBE__IS_TILE(tile)); \
        const CUBE__LET cube__valued = CUBE__TILE_ADDRESS(tile); \
        operation((*cube__valued), __VA_ARGS__); \
    }))
#define CUBE__AND_IS_TILE(c, i, tile) &&CUBE__IS_TILE(tile)
#define CUBE__TAKE_GIVEN(c, i, tile) \
    const CUBE__LET CUBE__CAT(cube__given_, i) = \
        CUBE__ADDRESS_IF(cube__all_given, tile, cube__no_tile);
#define CUBE__AND_TAKEN(c, i, tile) , (*CUBE__CAT(cube__given_, i))
#define CUBE__CALL_WITH(operation, ...) operation(__VA_ARGS__)

/* Declares `cube__the_tile` and `cube__the_view`, which point to the two or to stand-ins. */
#define CUBE__TAKE_TILE_AND_VIEW(tile, view, rank) \
    const CUBE__LET cube__offered = (view); \
    enum { cube__both_given = CUBE__IS_TILE(tile) && !CUBE__IS_TILE(cube__offered) }; \
    CUBE__REQUIRE(cube__both_given, "this takes a tile and a view, with the destination first"); \
    const CUBE__LET cube__the_tile = CUBE__ADDRESS_IF(cube__both_given, tile, cube__no_tile); \
    const CUBE__LET cube__the_view = \
        CUBE__ADDRESS_IF(cube__both_given, cube__offered, CUBE__STAND_IN_VIEW(rank))

#endif
