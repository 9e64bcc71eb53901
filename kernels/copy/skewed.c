/* Launches skewed.cu. A call is out and x, as [z, y, rows, columns]. */
#include "skewed.h"

#include "../common/dtype.h"
#include "../common/layout.h"
#include "copy.h"

cube_extern(cube_library_copy_skewed);

/* A tile, the longest of its runs in x, and the boundary that its runs in out begin on. */
typedef struct tile_bytes {
    size_t whole, run, boundary;
} tile_bytes;

static const tile_bytes for_narrow = {32768, 128, 64}, for_wide = {16384, 256, 32};

/* Shorter rows of out are written as one run. */
enum { SHORT_ROW = 32 };

/* Smaller matrices leave most of a cube idle. */
enum { FEWEST_ELEMENTS = 1024 };

typedef struct transposition {
    cube_tensor out, x; /* each with its packed axis last, if it has one */
} transposition;

static transposition oriented(const cube_tensor *tensors) {
    const cube_tensor out = tensors[COPY_OUT], x = tensors[COPY_X];
    return out.strides[3] == 1 ? (transposition){out, cube_transpose(x, 2, 3)}
                               : (transposition){cube_transpose(out, 2, 3), x};
}

/* Whole squares of aligned rows need no skew. */
bool cube_library_supports_skewed(const device *on, const void *call) {
    const transposition work = oriented(call);
    const size_t rows = work.x.shape[2], columns = work.x.shape[3];
    const bool has_squares = cube_min(rows, columns) >= COPY_SQUARE &&
                             lies_in_vectors(on->client, work.x, 3) &&
                             lies_in_vectors(on->client, work.out, 3);
    return on->is_gpu && work.out.dtype == work.x.dtype && cube_min(rows, columns) > 1 &&
           rows * columns >= FEWEST_ELEMENTS && is_packed_matrix(work.x) &&
           is_packed_matrix(work.out) && !has_squares;
}

static divisor divisor_of(size_t value) {
    return (divisor){(u32)value, (u32)(UINT32_MAX / value + 1)};
}

/* Equal parts of at most `most`, in multiples of `step`. */
static size_t even_part(size_t whole, size_t most, size_t step) {
    const size_t steps = cube_div_ceil(whole, step);
    return cube_div_ceil(steps, cube_div_ceil(steps, cube_max(most / step, (size_t)1))) * step;
}

static cube_tensor flat(cube_tensor matrices) {
    matrices.shape[2] *= matrices.shape[3];
    matrices.strides[2] = 1;
    matrices.rank = 3;
    matrices.dtype = unsigned_of(cube_dtype_size(matrices.dtype));
    return matrices;
}

cube_status cube_library_launch_skewed(const device *on, const void *call) {
    const transposition work = oriented(call);
    const size_t rows = work.x.shape[2], columns = work.x.shape[3];
    const size_t size = cube_dtype_size(work.x.dtype), lanes = 16 / size;
    const tile_bytes bytes = size < 4 ? for_narrow : for_wide;
    const bool is_short = rows < SHORT_ROW;
    const bool is_even =
        lies_in_vectors(on->client, work.out, 3) && rows * size % bytes.boundary == 0;
    const size_t halo = is_short || is_even ? 0 : bytes.boundary / size - 1;
    const size_t width = even_part(columns, (is_short ? bytes.whole / rows : bytes.run) / size, 1);
    const size_t height =
        is_short ? rows
                 : even_part(rows + halo, bytes.whole / size / width, SIDE_BY_SIDE(size) * lanes);
    const bool is_narrow = width == columns;
    const size_t apart = width + lanes - 1;
    const size_t pitch = is_narrow ? columns : apart + (columns - apart) % lanes;
    const size_t longest = is_narrow ? (height + halo) * columns : width;
    const skewed_tiles tiles = {rows,
                                columns,
                                (u32)cube_div_ceil(rows + halo, height),
                                (u32)cube_div_ceil(columns, width),
                                divisor_of(height),
                                divisor_of(width),
                                (u32)halo,
                                (u32)pitch,
                                divisor_of(cube_div_ceil(longest + lanes - 1, lanes)),
                                is_narrow,
                                is_short};
    return cube_launch(on->client, cube_library_copy_skewed,
                       batch_grid(work.x, (size_t)tiles.down * tiles.across), flat(work.out),
                       flat(work.x), cube_by_value(tiles),
                       cube_shared_bytes((height + halo) * pitch * size + 32));
}
