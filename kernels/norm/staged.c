/* Launches staged.cu. */
#include "staged.h"

#include "../common/check.h"
#include "../common/workspace.h"

cube_extern(cube_library_norm_staged);

/* Copies of the weights must stay under 1% of the input. */
enum { ROWS_FOR_COPIES = 2048 };

/* Beside its row, a staged cube has shared memory of its own, and CUDA keeps some for each cube. */
enum { OWN_SHARED = 1024, KEPT_SHARED = 1024 };

typedef struct staging {
    size_t units, resident;
} staging;

/* Weights as a matrix: one row, or from the workspace a row for each misalignment. */
static cube_status spread(cube_client *client, cube_tensor *weights, cube_tensor workspace,
                          size_t which) {
    if (cube_is_none(*weights))
        return CUBE_OK;
    const cube_tensor given = *weights;
    *weights = cube_is_none(workspace) ? cube_broadcast(given, cube_shape(1, given.shape[0]))
                                       : cube_index(workspace, 0, which);
    if (cube_is_none(workspace))
        return CUBE_OK;
    cube_tensor staggered = cube_slice(*weights, 1, 0, given.shape[0]);
    staggered.strides[0]++;
    return cube_copy(client, staggered, given);
}

static bool is_packed(cube_client *client, cube_tensor weights) {
    return cube_is_none(weights) ||
           (weights.strides[0] == 1 && cube_misalignment_of(client, weights) == 0);
}

static bool is_misaligned(cube_client *client, cube_tensor x) {
    const size_t width = 16 / cube_dtype_size(x.dtype);
    bool misaligned = cube_misalignment_of(client, x) != 0;
    for (int axis = 0; axis < 3; axis++)
        misaligned = misaligned || x.strides[axis] % width != 0;
    return misaligned;
}

/* Whether each row of x is packed, and lies as far past a boundary as that of out. */
static bool lie_alike(cube_client *client, cube_tensor x, cube_tensor out) {
    const size_t width = 16 / cube_dtype_size(x.dtype);
    bool alike = x.strides[3] == 1 && out.strides[3] == 1 &&
                 cube_misalignment_of(client, x) == cube_misalignment_of(client, out);
    for (int axis = 0; axis < 3; axis++)
        alike = alike && x.strides[axis] % width == out.strides[axis] % width;
    return alike;
}

static bool copies_weights(cube_client *client, const norm_call *work) {
    return !(cube_is_none(work->weight) && cube_is_none(work->bias)) &&
           (is_misaligned(client, work->x) || !is_packed(client, work->weight) ||
            !is_packed(client, work->bias));
}

static size_t staged_bytes(cube_tensor x) {
    return x.shape[3] * cube_dtype_size(x.dtype) / 16 * 16;
}

bool cube_library_supports_staged(const device *on, const void *call) {
    const norm_call *work = call;
    const cube_tensor x = work->x;
    return on->is_gpu && x.dtype != CUBE_F64 && lie_alike(on->client, x, work->out) &&
           staged_bytes(x) + OWN_SHARED <= on->shared_bytes &&
           (!copies_weights(on->client, work) || cube_elements(x) / x.shape[3] >= ROWS_FOR_COPIES);
}

cube_status cube_library_launch_staged(const device *on, const void *call) {
    norm_call work = *(const norm_call *)call;
    cube_client *client = on->client;
    const size_t bytes = staged_bytes(work.x);
    static const staging many = {STAGED_MANY}, few = {STAGED_FEW};
    const size_t room = (on->shared_bytes + KEPT_SHARED) / (bytes + OWN_SHARED + KEPT_SHARED);
    const staging how = room >= many.resident ? many : few;
    const cube_tensor out = work.out;
    const size_t width = 16 / cube_dtype_size(out.dtype);
    cube_tensor workspace = CUBE_NONE;
    if (copies_weights(client, &work))
        TRY(cube_empty(client, &workspace, out.dtype,
                       cube_shape(2, width, (bytes / 16 + 2) * width)));
    cube_status status = spread(client, &work.weight, workspace, 0);
    if (status == CUBE_OK)
        status = spread(client, &work.bias, workspace, 1);
    if (status == CUBE_OK)
        status = cube_launch(client, cube_library_norm_staged, batch_grid(out, out.shape[2]), out,
                             work.x, work.mean, work.rstd, work.weight, work.bias, work.kind,
                             work.eps, 1.0 / (double)out.shape[3], cube_shared_bytes(bytes),
                             cube_config(how.units, how.resident));
    return after_freeing(client, workspace, status);
}
