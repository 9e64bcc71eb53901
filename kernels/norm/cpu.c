/* Launches cpu.cu. */
#include "cpu.h"

cube_extern(cube_library_norm_cpu);

bool cube_library_supports_norm_cpu(const device *on, const void *call) {
    const norm_call *work = call;
    return !on->is_gpu && work->x.dtype != CUBE_F64 && work->x.shape[3] <= WIDEST_CPU_ROW;
}

cube_status cube_library_launch_norm_cpu(const device *on, const void *call) {
    const norm_call *work = call;
    const cube_tensor x = work->x;
    const size_t band = cube_div_ceil((size_t)MOST_CPU_ROWS * LANES, padded(x.shape[3]));
    return cube_launch(on->client, cube_library_norm_cpu,
                       batch_grid(x, cube_div_ceil(x.shape[2], band)), work->out, x, work->mean,
                       work->rstd, work->weight, work->bias, work->kind, work->eps,
                       1.0 / (double)x.shape[3], band,
                       cube_config(x.shape[3] <= SHORT_CPU_ROW ? SHORT_CPU_ROW : WIDEST_CPU_ROW));
}
