/* Launches held.cu, with the smallest cube that holds a row. */
#include "../common/layout.h"
#include "mixed.h"
#include "norm.h"

cube_extern(cube_library_norm_held);

static size_t units_for(size_t columns) {
    static const size_t sizes[][1] = {HOLDING_UNITS(AS_ROW)};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (columns <= sizes[i][0] * HELD_COLUMNS)
            return sizes[i][0];
    return 0;
}

bool cube_library_supports_norm_held(const device *on, const void *call) {
    const norm_call *work = call;
    const cube_tensor tensors[] = {work->out, work->x, work->weight, work->bias};
    bool suits = on->is_gpu && narrow_dtype_beside_f32(work) && units_for(work->x.shape[3]) &&
                 work->x.shape[3] % HELD_COLUMNS == 0;
    for (size_t i = 0; i < sizeof tensors / sizeof *tensors && suits; i++)
        suits = cube_is_none(tensors[i]) ||
                lies_in_vectors(on->client, tensors[i], tensors[i].rank - 1);
    return suits;
}

cube_status cube_library_launch_norm_held(const device *on, const void *call) {
    const norm_call *work = call;
    const cube_dtype type = narrow_dtype_beside_f32(work);
    return cube_launch(on->client, cube_library_norm_held, batch_grid(work->x, work->x.shape[2]),
                       MIXED(work->out, type), MIXED(work->x, type), work->mean, work->rstd,
                       MIXED(work->weight, type), MIXED(work->bias, type), work->kind, work->eps,
                       cube_types(type), cube_config(units_for(work->x.shape[3])));
}
