/* Streams: loops whose loads run ahead. A fetch declares a staged tile, which is read-only, keeps
 * the view's element type, and is zero outside the view. */
#ifndef CUBE_OPS_TILE_STREAM_H
#define CUBE_OPS_TILE_STREAM_H

#include "../detail/tile/stream.h"
#include "tile.h"

/* cube_tile_stream(step, count, fetches...) { body } runs the body with the usize `step` from 0 up
 * to `count`. A fetch is evaluated ahead of its step, so it may use only `step`, values that the
 * loop does not change, and loads from inputs. */
#define cube_tile_stream(step, count, ...) CUBE__STREAM(step, count, __VA_ARGS__)

/* cube_fetch(name, view, cube_at(...), extents...), with 1 to 3 constant extents. */
#define cube_fetch(name, view, at, ...) CUBE__FETCH_ITEM(name, view, at, (), __VA_ARGS__)

/* Row r of the tile is the view's row indices[first + r], where `first` stands in the row's place
 * in the cube_at. A row is zeros if either index lies outside its view. */
#define cube_fetch_rows(name, view, indices, at, rows, columns) \
    CUBE__FETCH_ITEM(name, view, at, (indices), rows, columns)

/* These stage one tile outside a stream, until the end of their block. */
#define cube_tile_fetch(name, view, at, ...) \
    CUBE__FETCH_ONCE(cube_fetch(name, view, at, __VA_ARGS__))
#define cube_tile_fetch_rows(name, view, indices, at, rows, columns) \
    CUBE__FETCH_ONCE(cube_fetch_rows(name, view, indices, at, rows, columns))

/* One element of a staged tile, as cube_load would give it. An index outside the tile is a fault.
 */
#define cube_tile_at(tile, ...) CUBE__STAGED_AT(tile, __VA_ARGS__)

#endif
