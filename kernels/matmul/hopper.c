/* Launches hopper.cu. */
#include "hopper_plan.h"

#include "../common/check.h"
#include "../common/layout.h"
#include "../common/workspace.h"
#include "last_pass.h"
#include "stretches.h"

cube_extern(cube_library_matmul_wgmma);

/* An operand is worth a copy if each of its elements is used at least this often. The portable
 * kernel reads f32 well in either layout, so there it takes more, and a large product. */
enum { USES_FOR_A_COPY = 64, USES_FOR_F32 = 160, TERMS_FOR_F32 = 1 << 27 };
enum { LONGEST_AXIS = 1 << 30 };

static operand operand_for(cube_client *client, cube_tensor view) {
    view = without_repeats(view, 2);
    const cube_tensor turned = cube_transpose(view, 2, 3);
    if (suits_bulk(client, view, false))
        return (operand){view, false, false};
    if (cube_dtype_size(view.dtype) == 2 && suits_bulk(client, turned, false))
        return (operand){turned, true, false};
    const bool turns = cube_dtype_size(view.dtype) == 2 && view.strides[2] < view.strides[3];
    return (operand){turns ? turned : view, turns, true};
}

static operand left_of(const device *on, const product *work) {
    return operand_for(on->client, work->a);
}

static operand right_of(const device *on, const product *work) {
    return operand_for(on->client, cube_transpose(work->b, 2, 3));
}

/* The one tensor of out's shape that the kernel may read. */
static cube_tensor other_of(const product *work) {
    return work->accumulate               ? work->out
           : cube_is_none(work->residual) ? work->gradient_at
                                          : work->residual;
}

static cube_status launch_tiles(const device *on, const hopper_product *part,
                                const hopper_plan *how) {
    const product *work = &part->work;
    const operand a = part->a, b = part->b;
    const matmul_tile tile = how->tile;
    const cube_tensor none = CUBE_NONE, out = work->out;
    const bool has_terms = work->scale != 1 || !cube_is_none(work->bias) ||
                           !cube_is_none(work->row_scales) || !cube_is_none(work->column_scales) ||
                           (out.dtype == CUBE_F32 && work->a.dtype == CUBE_I8);
    const bool in_bulk =
        suits_bulk(on->client, out, true) &&
        !(out.dtype == CUBE_I32 && (has_terms || work->activation || work->accumulate));
    const bool has_other = in_bulk && !cube_is_none(other_of(work));
    const bool is_short =
        tile.groups == 1 && !a.transposed && a.view.shape[2] <= PLANE_ROWS && !has_other;
    tile_order order = how->order;
    if (has_other)
        order.panels = (uint32_t)(width_of(work, tile) * cube_dtype_size(out.dtype) / ROW_BYTES);
    product rest = *work;
    rest.out = in_bulk ? none : out;
    const matmul_epilogue epilogue = epilogue_of(work);
    return cube_launch(on->client, cube_library_matmul_wgmma,
                       cube_blocks(how->clusters * tile.cubes), a.view, is_short ? a.view : none,
                       b.view,
                       has_other ? cube_alias(cube_reinterpret(other_of(work), CUBE_U32)) : none,
                       work->pre_activation, in_bulk ? of_width(out, false) : none,
                       in_bulk ? of_width(out, true) : none, RESULT_ARGUMENTS(&rest),
                       has_terms && in_bulk, !cube_is_none(work->gradient_at), cube_by_value(order),
                       a.transposed * CUBE_TRANSPOSE_A + b.transposed * CUBE_TRANSPOSE_B,
                       cube_config(tile.groups, tile.columns, tile.cubes, tile.resident),
                       cube_shared_bytes(MATMUL_BYTES(tile.groups, tile.resident)));
}

/* With no room for partial sums, k is not cut. */
static cube_status follow(const device *on, const hopper_product *part, const hopper_plan *how) {
    if (how->stretches == 1)
        return launch_tiles(on, part, how);
    hopper_product bare = {bare_product(&part->work), part->a, part->b};
    bare.work.out = cube_library_reserve_stretches(on, &part->work, how->stretches);
    if (!cube_is_none(bare.work.out))
        return cube_library_end_stretches(on, &part->work, bare.work.out,
                                          launch_tiles(on, &bare, how));
    const hopper_plan uncut = cube_library_plan_wgmma(on, part, false);
    return launch_tiles(on, part, &uncut);
}

static cube_status launch(const device *on, const product *work, operand a, operand b) {
    const hopper_product whole = {*work, a, b};
    hopper_product parts[2];
    hopper_plan plans[2];
    const size_t count = cube_library_plan_wgmma_parts(on, &whole, parts, plans);
    for (size_t i = 0; i < count; i++)
        TRY(follow(on, &parts[i], &plans[i]));
    return CUBE_OK;
}

static bool suits_kernel(const device *on, const product *work) {
    const size_t *shape = work->out.shape;
    const size_t depth = work->a.shape[3];
    const size_t blocks =
        shape[0] * shape[1] * cube_div_ceil(shape[2], BLOCK) * cube_div_ceil(shape[3], BLOCK);
    const bool suits_type =
        cube_dtype_size(work->a.dtype) <= 2 || (work->a.dtype == CUBE_F32 && work->allow_tf32);
    return on->is_hopper && suits_type && depth > 0 &&
           (shape[2] | shape[3] | depth) < LONGEST_AXIS && blocks < LONGEST_AXIS / 8;
}

bool cube_library_supports_matmul_wgmma(const device *on, const void *call) {
    return suits_kernel(on, call) && !left_of(on, call).needs_copy &&
           !right_of(on, call).needs_copy;
}

cube_status cube_library_launch_matmul_wgmma(const device *on, const void *call) {
    return launch(on, call, left_of(on, call), right_of(on, call));
}

/* A residual comes where `accumulate` would, so no activation may follow it. */
bool cube_library_wgmma_saves_last_pass(const device *on, const product *work) {
    const bool keeps = !cube_is_none(work->pre_activation);
    const bool suits_step = cube_is_none(work->residual)
                                ? cube_dtype_size(work->a.dtype) == 2 && work->out.dtype != CUBE_F32
                                : !work->activation;
    if (last_pass_steps(work) + work->accumulate > 1 || !suits_step || cube_library_is_deep(work) ||
        !suits_bulk(on->client, work->out, true) ||
        !suits_bulk(on->client, keeps ? work->pre_activation : other_of(work), true))
        return false;
    const hopper_product whole = {*work, left_of(on, work), right_of(on, work)};
    hopper_product parts[2];
    hopper_plan plans[2];
    const size_t count = cube_library_plan_wgmma_parts(on, &whole, parts, plans);
    return plans[0].stretches == 1 && plans[count - 1].stretches == 1;
}

bool cube_library_supports_wgmma_copied(const device *on, const void *call) {
    const product *work = call;
    const bool is_f32 = work->a.dtype == CUBE_F32;
    const size_t uses = is_f32 ? USES_FOR_F32 : USES_FOR_A_COPY;
    return suits_kernel(on, work) &&
           (!left_of(on, work).needs_copy || work->out.shape[3] >= uses) &&
           (!right_of(on, work).needs_copy || work->out.shape[2] >= uses) &&
           (!is_f32 || cube_elements(work->out) >= TERMS_FOR_F32 / work->a.shape[3]);
}

/* Long rows begin on cache lines. */
static bool reserve(cube_client *client, cube_tensor *copy, operand side) {
    cube_shape padded = cube_shape_of(side.view);
    const size_t line = ROW_BYTES / cube_dtype_size(side.view.dtype);
    const size_t step = padded.extents[3] >= 8 * line ? line : 16;
    padded.extents[3] = cube_div_ceil(padded.extents[3], step) * step;
    *copy = CUBE_NONE;
    return !side.needs_copy || cube_empty(client, copy, side.view.dtype, padded) == CUBE_OK;
}

bool cube_library_reserve_copies(const device *on, product *work) {
    if (!reserve(on->client, &work->copies[0], left_of(on, work)))
        return false;
    if (reserve(on->client, &work->copies[1], right_of(on, work)))
        return true;
    (void)cube_free(on->client, work->copies[0]);
    return false;
}

static cube_status move_into(cube_client *client, cube_tensor copy, operand *side) {
    const cube_tensor given = side->view;
    if (!side->needs_copy)
        return CUBE_OK;
    side->view = cube_slice(copy, 3, 0, given.shape[3]);
    return cube_copy(client, side->view, given);
}

cube_status cube_library_launch_wgmma_copied(const device *on, const void *call) {
    const product *work = call;
    cube_client *client = on->client;
    operand a = left_of(on, work), b = right_of(on, work);
    cube_status status = move_into(client, work->copies[0], &a);
    if (status == CUBE_OK)
        status = move_into(client, work->copies[1], &b);
    if (status == CUBE_OK)
        status = launch(on, work, a, b);
    return after_freeing(client, work->copies[0], after_freeing(client, work->copies[1], status));
}
