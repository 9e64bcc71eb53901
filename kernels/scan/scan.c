/* cube_scan. */
#include "scan.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"
#include "../common/layout.h"
#include "../common/path.h"
#include "../common/teams.h"
#include "../common/workspace.h"

cube_extern(cube_library_scan_tiles);
cube_extern(cube_library_scan_chained);
cube_extern(cube_library_scan_teams);
cube_extern(cube_library_scan_vectors);

enum { OUT, X, LONG_LINE = 2048 };

/* For vectors.cu, whose carry would drift along a longer line. */
enum { FEWEST_IN_VECTORS = 256, MOST_IN_VECTORS = 1 << 22, MOST_UNITS = 512 };

typedef struct job {
    cube_tensor out, x; /* [z, y, lines, length] */
    cube_op op;
    bool exclusive;
    uint64_t sign;
} job;

static bool sums_alike(const device *on, const job *work) {
    return on->is_gpu && work->op == CUBE_SUM && lie_alike(on->client, work->x, work->out) &&
           (is_float_of(work->x.dtype, 16, 32) || work->x.dtype == CUBE_U32);
}

static bool supports_teams(const device *on, const void *call) {
    const job *work = call;
    return sums_alike(on, work) && cube_library_suits_teams(on, work->x) &&
           is_packed_matrix(work->out);
}

static cube_status launch_teams(const device *on, const void *call) {
    const job *work = call;
    const teams_plan plan = cube_library_plan_teams(on, work->x);
    return cube_launch(on->client, cube_library_scan_teams, cube_blocks(plan.cubes), work->out,
                       work->x, work->exclusive, cube_by_value(plan.shape), cube_config(plan.held),
                       cube_shared_bytes(plan.shared_bytes));
}

/* A cube takes a whole line, so the lines must be short or keep most of the device busy. */
static bool supports_vectors(const device *on, const void *call) {
    const job *work = call;
    const size_t length = work->x.shape[3];
    return sums_alike(on, work) && length >= FEWEST_IN_VECTORS && length <= MOST_IN_VECTORS &&
           (length <= CHAIN_TILE(true) ||
            cube_elements(work->x) / length >= on->processors * 3 / 4);
}

/* Narrow floats are bound by their instructions, of which a wide cube spends more on its planes. */
static cube_status launch_vectors(const device *on, const void *call) {
    const job *work = call;
    const size_t steps = work->x.dtype == CUBE_F32 || work->x.dtype == CUBE_U32 ? 3 : 11;
    size_t units = 32;
    while (units < MOST_UNITS && steps * units * SCAN_STEP < work->x.shape[3])
        units *= 2;
    return cube_launch(on->client, cube_library_scan_vectors,
                       batch_grid_of(work->x, work->x.shape[2], units), work->out, work->x,
                       work->exclusive);
}

static bool has_long_lines(const device *on, const void *call) {
    (void)on;
    const job *work = call;
    return work->x.shape[3] >= LONG_LINE;
}

static cube_status launch_chained(const device *on, const void *call) {
    const job *work = call;
    cube_client *client = on->client;
    const cube_tensor out = work->out, x = work->x;
    const bool tuned = work->op == CUBE_SUM && HAS_TUNED_SUM(x.dtype);
    const size_t bytes = cube_dtype_size(x.dtype);
    const size_t tiles = cube_div_ceil(x.shape[3], (size_t)CHAIN_TILE(tuned));
    const size_t lines = cube_elements(x) / x.shape[3];
    size_t words = 0;
    for (size_t count = tiles; count > 1; count = cube_div_ceil(count, CHAIN_RADIX))
        words += (count + 1) * LINK_WORDS(bytes);
    cube_tensor workspace;
    TRY(cube_zeros(client, &workspace, CUBE_U64, cube_shape(lines * words + 1)));
    const cube_tensor links =
        cube_reshape(cube_slice(workspace, 0, 1, lines * words + 1), cube_shape(lines, words));
    const cube_tensor next = on->is_gpu ? CUBE_NONE : cube_slice(workspace, 0, 0, 1);
    cube_status status;
    size_t span = on->is_portable;
    do {
        span = span < tiles ? span : 0;
        status = cube_launch(client, cube_library_scan_chained, batch_grid(x, x.shape[2] * tiles),
                             out, x, links, next, work->op, work->sign, work->exclusive, tiles,
                             span, cube_config(tuned));
    } while (status == CUBE_OK && (span *= CHAIN_RADIX));
    return after_freeing(client, workspace, status);
}

static cube_status launch_tiles(cube_client *client, const job *work, bool down) {
    const cube_tensor out = work->out, x = work->x;
    const size_t bands = cube_div_ceil(x.shape[2], (size_t)(down ? SCAN_COLUMNS : SCAN_ROWS));
    return cube_launch(client, cube_library_scan_tiles, batch_grid(x, bands),
                       down ? cube_transpose(out, 2, 3) : out, down ? cube_transpose(x, 2, 3) : x,
                       work->op, work->sign, work->exclusive, cube_config(!down));
}

static bool has_columns(const device *on, const void *call) {
    (void)on;
    const job *work = call;
    return runs_down(work->out);
}

static cube_status launch_columns(const device *on, const void *call) {
    return launch_tiles(on->client, call, true);
}

static cube_status launch_short_rows(const device *on, const void *call) {
    return launch_tiles(on->client, call, false);
}

static const path paths[] = {
    {"scan/columns", has_columns, launch_columns},
    {"scan/teams", supports_teams, launch_teams},
    {"scan/vectors", supports_vectors, launch_vectors},
    {"scan/chained", has_long_lines, launch_chained},
    {"scan/short_rows", NULL, launch_short_rows},
};

static cube_status scan_slice(cube_client *client, const cube_tensor *tensors,
                              const void *context) {
    job work = *(const job *)context;
    work.out = tensors[OUT];
    work.x = tensors[X];
    return cube_library_dispatch(paths, client, &work);
}

static cube_status scan(cube_client *client, cube_tensor out, cube_tensor x, job work, int axis) {
    TRY(cube_library_output(client, out, x, true));
    TRY(cube_library_same_shape(out, x));
    TRY(cube_library_axis(x, &axis));
    if ((unsigned)work.op > CUBE_MAX)
        return INVALID("the operation must be CUBE_SUM, CUBE_PROD, CUBE_MIN or CUBE_MAX");
    if (!is_numeric(out.dtype))
        return INVALID("'out' is %s, where an integer, f16, bf16, f32 or f64 is needed",
                       cube_dtype_name(out.dtype));
    if (cube_elements(x) == 0)
        return CUBE_OK;
    if (out.dtype != x.dtype) {
        TRY(cube_copy(client, out, x));
        x = out;
    }
    work.sign = work.op >= CUBE_MIN ? sign_of(x.dtype) : 0;
    operands all = {{cube_alias(as_unsigned(out)), as_unsigned(x)}, 2};
    cube_library_swap(&all, axis, -1);
    cube_library_simplify(&all, false);
    return cube_library_batches(client, &all, scan_slice, &work);
}

cube_status cube_scan(cube_client *client, cube_tensor out, cube_tensor x, cube_op op, int axis,
                      bool exclusive) {
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call,
                            scan(client, out, x, (job){.op = op, .exclusive = exclusive}, axis));
}
