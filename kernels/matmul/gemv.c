/* Products of few rows: the choice of a kernel, and of how to cut b. */
#include "gemv.h"

#include "../common/check.h"
#include "../common/dtype.h"
#include "../common/layout.h"
#include "../common/workspace.h"
#include "stretches.h"

cube_extern(cube_library_gemv_dots);
cube_extern(cube_library_gemv_strips);
cube_extern(cube_library_gemv_cpu_dots);
cube_extern(cube_library_gemv_cpu_strips);

/* Cutting k costs a launch, which pays only from this depth. A stretch is a multiple of the
 * shortest, and so of every kernel's step. */
enum { SHORTEST_CUT = 4096, SHORTEST_STRETCH = 512 };

/* A GPU counts along k in 32 bits. */
enum { MOST_TERMS = 1 << 30 };

/* Strips of this many vectors read whole cache lines. */
enum { LINE_STRIP = 8, NARROWEST_STRIP = 2 };

/* How the cubes of a GPU share the columns: `ways` for dots, and the next two for strips. */
typedef struct cut {
    size_t ways, width, owned;
    size_t across;
} cut;

/* More planes share a column until the device is full, or each has one step to take. */
static cut cut_for_dots(cube_tensor b, size_t cubes_wanted) {
    const size_t vectors = b.shape[2] * cube_dtype_size(b.dtype) / 16;
    for (size_t ways = 1;; ways *= 2) {
        const size_t across = cube_div_ceil(b.shape[3], DOT_PLANES / ways * DOT_COLUMNS);
        if (across >= 8 * cubes_wanted || ways * 64 >= vectors || ways == DOT_PLANES)
            return (cut){.ways = ways, .across = across};
    }
}

/* Strips narrow until the device is full, or until it is better to cut k. */
static cut cut_for_strips(cube_client *client, cube_tensor b, size_t cubes_wanted) {
    const size_t lanes = 16 / cube_dtype_size(b.dtype);
    cube_tensor whole = b;
    whole.shape[3] -= b.shape[3] % lanes;
    const size_t overlap = !lies_in_vectors(client, whole, 3);
    const size_t narrowest = b.shape[2] >= SHORTEST_CUT ? LINE_STRIP : NARROWEST_STRIP << overlap;
    for (size_t width = WIDEST_STRIP;; width /= 2) {
        const size_t owned = (width - overlap) * lanes;
        const size_t across = cube_div_ceil(b.shape[3], owned);
        if (across >= cubes_wanted || width == narrowest)
            return (cut){.width = width, .owned = owned, .across = across};
    }
}

static cube_status launch_stretches(const device *on, const product *work, cut plan,
                                    size_t stretch) {
    cube_client *client = on->client;
    const matmul_epilogue epilogue = epilogue_of(work);
    const size_t rows = work->a.shape[2] == 1 ? 1 : FEW_ROWS;
    const cube_grid grid =
        batch_grid(work->out, plan.across * cube_div_ceil(work->a.shape[3], stretch));
    if (plan.ways)
        return cube_launch(client, cube_library_gemv_dots, grid, RESULT_ARGUMENTS(work), work->a,
                           cube_transpose(work->b, 2, 3), plan.across, stretch, plan.ways,
                           3 * on->processors, cube_config(rows));
    return cube_launch(client, cube_library_gemv_strips, grid, RESULT_ARGUMENTS(work), work->a,
                       work->b, plan.across, stretch, plan.width, plan.owned, cube_config(rows));
}

static cube_status launch_and_join(const device *on, const product *work, cut plan,
                                   size_t stretch) {
    const size_t *shape = work->out.shape;
    const size_t stretches = cube_div_ceil(work->a.shape[3], stretch);
    product parts = bare_product(work);
    TRY(cube_empty(on->client, &parts.out, CUBE_F32,
                   cube_shape(shape[0], shape[1], stretches * shape[2], partial_pitch(work))));
    cube_status status = launch_stretches(on, &parts, plan, stretch);
    if (status == CUBE_OK)
        status = cube_library_join_stretches(on, work, parts.out);
    return after_freeing(on->client, parts.out, status);
}

static size_t cubes_to_fill(const device *on, cube_tensor b) {
    return cube_div_ceil(on->processors - on->processors / 8, b.shape[0] * b.shape[1]);
}

static cube_status launch_on_gpu(const device *on, const product *work, cut plan) {
    const size_t k = work->b.shape[2];
    const size_t batch = work->b.shape[0] * work->b.shape[1];
    if (plan.across >= cubes_to_fill(on, work->b) || k < SHORTEST_CUT)
        return launch_stretches(on, work, plan, k);
    const size_t stretches = cube_min(2 * on->processors / (plan.across * batch), MOST_STRETCHES);
    const size_t stretch = cube_div_ceil(k, stretches * SHORTEST_STRETCH) * SHORTEST_STRETCH;
    return launch_and_join(on, work, plan, stretch);
}

static bool has_few_rows(const product *work) {
    return work->a.shape[2] <= FEW_ROWS && work->a.shape[3] > 0 &&
           is_float_of(work->a.dtype, 16, 32);
}

/* Several rows of a shallow product are quicker in tiles. */
static bool suits_gpu(const device *on, const product *work) {
    const size_t k = work->a.shape[3];
    return on->is_gpu && has_few_rows(work) && k <= MOST_TERMS &&
           (work->a.shape[2] == 1 ||
            (k >= SHORTEST_STRETCH && !cube_library_supports_matmul_wgmma(on, work)));
}

static bool terms_lie_in_vectors(const device *on, const product *work) {
    return lies_in_vectors(on->client, work->b, 2) && lies_in_vectors(on->client, work->a, 3);
}

bool cube_library_supports_gemv_dots(const device *on, const void *call) {
    return suits_gpu(on, call) && terms_lie_in_vectors(on, call);
}

cube_status cube_library_launch_gemv_dots(const device *on, const void *call) {
    const product *work = call;
    return launch_on_gpu(on, work, cut_for_dots(work->b, cubes_to_fill(on, work->b)));
}

bool cube_library_supports_gemv_strips(const device *on, const void *call) {
    const product *work = call;
    return suits_gpu(on, work) && work->b.strides[3] == 1 && work->a.strides[3] == 1 &&
           (work->a.shape[3] >= 2 * SHORTEST_STRETCH ||
            !cube_library_supports_matmul_wgmma(on, work));
}

cube_status cube_library_launch_gemv_strips(const device *on, const void *call) {
    const product *work = call;
    return launch_on_gpu(on, work, cut_for_strips(on->client, work->b, cubes_to_fill(on, work->b)));
}

/* Each row widens a narrow b again, which tiles do once. */
bool cube_library_supports_gemv_cpu_strips(const device *on, const void *call) {
    const product *work = call;
    return !on->is_gpu && has_few_rows(work) &&
           (work->b.dtype == CUBE_F32 || work->a.shape[2] == 1);
}

cube_status cube_library_launch_gemv_cpu_strips(const device *on, const void *call) {
    const product *work = call;
    const matmul_epilogue epilogue = epilogue_of(work);
    const size_t n = work->b.shape[3];
    const size_t owned = cube_min(cube_div_ceil(n, 64 * on->processors) * 64, CPU_STRIP);
    return cube_launch(on->client, cube_library_gemv_cpu_strips,
                       batch_grid(work->b, cube_div_ceil(n, owned)), RESULT_ARGUMENTS(work),
                       work->a, work->b, owned);
}

bool cube_library_supports_gemv_cpu_dots(const device *on, const void *call) {
    const cube_tensor *b = &((const product *)call)->b;
    return cube_library_supports_gemv_cpu_strips(on, call) &&
           (b->strides[2] < b->strides[3] || b->shape[3] == 1);
}

cube_status cube_library_launch_gemv_cpu_dots(const device *on, const void *call) {
    const product *work = call;
    const matmul_epilogue epilogue = epilogue_of(work);
    const cube_tensor b = work->b;
    return cube_launch(on->client, cube_library_gemv_cpu_dots,
                       batch_grid(b, cube_div_ceil(b.shape[3], DOT_COLUMNS)),
                       RESULT_ARGUMENTS(work), work->a, cube_transpose(b, 2, 3),
                       terms_lie_in_vectors(on, work) ? b.shape[2] : 0);
}
