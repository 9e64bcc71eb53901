/* Reductions and scans with an operator of the caller's, on one tile or on several of one shape.
 * The operator must be associative, and need not commute. */
#ifndef CUBE_OPS_TILE_FOLD_H
#define CUBE_OPS_TILE_FOLD_H

#include "../detail/tile/operator.h"

/* cube_tile_reduce_with((to, from, left, right, expression)..., axis). `left` stands for earlier
 * elements of `from` and `right` for later ones, and each expression sees every list's names. */
#define cube_tile_reduce_with(...) CUBE__REDUCE_WITH(CUBE__LAST_FIRST(__VA_ARGS__))

/* cube_tile_scan_with((tile, left, right, expression)..., axis) is inclusive, and in place. */
#define cube_tile_scan_with(...) CUBE__SCAN_WITH(CUBE__LAST_FIRST(__VA_ARGS__))

#endif
