/* cube_layer_norm_backward and cube_rms_norm_backward. */
#include "backward.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/layout.h"
#include "../common/workspace.h"
#include "checks.h"

cube_extern(cube_library_norm_backward);
cube_extern(cube_library_norm_backward_held);
cube_extern(cube_library_add_shares);

enum { X, DX, DY, MEAN, RSTD, OPERANDS };

/* Bands are as tall as they can be while each processor has this many. */
enum { CUBES_WANTED = 4, LEAST_BAND_ROWS = 2 * TILE_ROWS };

typedef struct holding_cube {
    size_t units, rows;
} holding_cube;

static const holding_cube holders[] = {EACH_HOLDING_CUBE(AS_ROW)};

typedef struct gradients {
    cube_tensor dweight, dbias, weight;
    cube_tensor shares; /* [2, bands, columns] */
    cube_dtype type;
    size_t band, *bands;        /* its rows, and how many the slices so far have had */
    const holding_cube *holder; /* or NULL */
    bool accumulate;
} gradients;

static size_t bands_in(cube_tensor x, size_t band) {
    return x.shape[0] * x.shape[1] * cube_div_ceil(x.shape[2], band);
}

static cube_status count_slice(cube_client *client, const cube_tensor *tensors,
                               const void *context) {
    (void)client;
    const gradients *work = context;
    *work->bands += bands_in(tensors[X], work->band);
    return CUBE_OK;
}

static cube_tensor shares_for(const gradients *work, size_t which, size_t begin, size_t end) {
    return cube_is_none(which ? work->dbias : work->dweight)
               ? CUBE_NONE
               : cube_slice(cube_index(work->shares, 0, which), 0, begin, end);
}

static cube_status launch_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    const gradients *work = context;
    const cube_tensor x = tensors[X];
    const size_t begin = *work->bands, end = *work->bands += bands_in(x, work->band);
    const cube_grid grid = batch_grid(x, cube_div_ceil(x.shape[2], work->band));
    if (work->holder)
        return cube_launch(client, cube_library_norm_backward_held, grid, tensors[DX],
                           shares_for(work, 0, begin, end), shares_for(work, 1, begin, end),
                           tensors[DY], x, MIXED(work->weight, x.dtype), tensors[MEAN],
                           tensors[RSTD], work->band, work->accumulate,
                           cube_config(work->holder->units, work->holder->rows));
    return cube_launch(client, cube_library_norm_backward, grid, MIXED(tensors[DX], work->type),
                       shares_for(work, 0, begin, end), shares_for(work, 1, begin, end),
                       MIXED(tensors[DY], work->type), MIXED(x, work->type),
                       MIXED(work->weight, work->type), tensors[MEAN], tensors[RSTD], x.shape[3],
                       work->band, work->accumulate, cube_types(work->type));
}

static const holding_cube *holder_for(const device *on, const operands *all, cube_dtype type) {
    const cube_tensor x = all->tensors[X];
    const size_t columns = x.shape[x.rank - 1];
    bool suits = on->is_gpu && x.dtype == type && type != CUBE_F64 && columns % HELD_COLUMNS == 0;
    for (size_t i = X; i <= DY; i++)
        suits = suits && !cube_is_none(all->tensors[i]) && all->tensors[i].dtype == type &&
                lies_in_vectors(on->client, all->tensors[i], x.rank - 1);
    for (size_t i = 0; i < sizeof holders / sizeof *holders && suits; i++)
        if (columns <= holders[i].units * HELD_COLUMNS)
            return &holders[i];
    return NULL;
}

/* With no rows, the sums are zeros. */
static cube_status launch(cube_client *client, operands all, gradients work, bool add_to_weights) {
    const cube_tensor x = all.tensors[X];
    const size_t columns = x.shape[x.rank - 1], rows = columns ? cube_elements(x) / columns : 0;
    const device on = cube_library_device(client);
    work.holder = holder_for(&on, &all, work.type);
    const size_t cubes =
        on.processors * (work.holder ? HOLDERS_RESIDENT(work.holder->units) : CUBES_WANTED);
    size_t bands = 0;
    work.bands = &bands;
    const size_t step = work.holder ? work.holder->rows : TILE_ROWS;
    work.band = cube_clamp(cube_div_ceil(rows, cubes * step) * step, (size_t)LEAST_BAND_ROWS,
                           (size_t)MOST_BAND_ROWS);
    cube_library_simplify(&all, false);
    if (rows)
        TRY(cube_library_batches(client, &all, count_slice, &work));
    const size_t kinds = !cube_is_none(work.dbias) ? 2 : !cube_is_none(work.dweight);
    TRY(cube_empty(client, &work.shares, x.dtype == CUBE_F64 ? CUBE_F64 : CUBE_F32,
                   cube_shape(kinds, bands, columns)));
    bands = 0;
    cube_status status = rows ? cube_library_batches(client, &all, launch_slice, &work) : CUBE_OK;
    for (size_t which = 0; which < kinds && status == CUBE_OK; which++) {
        const cube_tensor total = which ? work.dbias : work.dweight;
        if (!cube_is_none(total))
            status = cube_launch(client, cube_library_add_shares,
                                 cube_blocks(cube_div_ceil(columns, SHARE_COLUMNS)),
                                 MIXED(total, work.type), shares_for(&work, which, 0, bands),
                                 add_to_weights, cube_types(work.type));
    }
    cube_library_note_path(work.holder ? "norm/backward_held" : "norm/backward");
    return after_freeing(client, work.shares, status);
}

static cube_status run(cube_client *client, cube_tensor dx, cube_tensor dy, cube_tensor x,
                       gradients work, uint32_t kind, const cube_norm_options *given) {
    cube_norm_options options;
    TRY(cube_library_input(client, "x", x));
    TRY(cube_library_float_rows("x", x));
    TRY(cube_library_norm_options(client, &options, given, x, kind));
    TRY(CHECK_TENSORS(client, {"dx", &dx, WRITTEN_IF_GIVEN, &dy},
                      {"dweight", &work.dweight, WRITTEN_IF_GIVEN, NULL},
                      {"dbias", &work.dbias, WRITTEN_IF_GIVEN, NULL}, {"dy", &dy, READ, NULL},
                      {"x", &x, READ, NULL}, {"weight", &work.weight, READ_IF_GIVEN, NULL},
                      {"mean", &options.mean, kind == LAYER_NORM ? READ : READ_IF_GIVEN, NULL},
                      {"rstd", &options.rstd, READ, NULL}));
    TRY(cube_library_shaped("dx", dx, cube_shape_of(x)));
    TRY(cube_library_shaped("dy", dy, cube_shape_of(x)));
    work.type = x.dtype;
    TRY(cube_library_mix(&work.type, "dy", dy));
    TRY(cube_library_mix(&work.type, "dx", dx));
    TRY(cube_library_mixed_column(&work.type, "weight", work.weight, x));
    TRY(cube_library_mixed_column(&work.type, "dweight", work.dweight, x));
    TRY(cube_library_mixed_column(&work.type, "dbias", work.dbias, x));
    if (x.shape[x.rank - 1] == 0)
        return CUBE_OK;
    work.accumulate = options.accumulate;
    const operands all = {{x, cube_alias(dx), dy, options.mean, options.rstd}, OPERANDS};
    return launch(client, all, work, options.accumulate_weights);
}

cube_status cube_layer_norm_backward(cube_client *client, cube_tensor dx, cube_tensor dweight,
                                     cube_tensor dbias, cube_tensor dy, cube_tensor x,
                                     cube_tensor weight, const cube_norm_options *options) {
    const gradients work = {.dweight = dweight, .dbias = dbias, .weight = weight};
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, run(client, dx, dy, x, work, LAYER_NORM, options));
}

cube_status cube_rms_norm_backward(cube_client *client, cube_tensor dx, cube_tensor dweight,
                                   cube_tensor dy, cube_tensor x, cube_tensor weight,
                                   const cube_norm_options *options) {
    const gradients work = {.dweight = dweight, .dbias = CUBE_NONE, .weight = weight};
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, run(client, dx, dy, x, work, RMS_NORM, options));
}
