/* Tensors of each layout, set among sentinels. */
#include "library.h"

/* MARGIN elements lie at each end. A multiple of 16 keeps a packed view aligned. */
enum { MARGIN = 32, MOST_ARRAYS = 16 };

static cube_tensor made[MOST_ARRAYS];
static size_t made_count;

/* Sets the strides, and gives the elements that they span. */
static size_t lay_out(size_t *strides, cube_shape shape, layout how) {
    size_t order[CUBE_MAX_RANK] = {0};
    for (size_t i = 0; i < shape.rank; i++) {
        const size_t other = how >= SHUFFLED ? below(i + 1) : i;
        order[i] = order[other];
        order[other] = how == REVERSED ? i : shape.rank - 1 - i;
    }
    size_t span = how >= SHUFFLED && below(3) == 0 ? 2 + below(2) : 1;
    for (size_t i = 0; i < shape.rank; i++) {
        strides[order[i]] = span;
        span *= cube_max(shape.extents[order[i]], (size_t)1);
        span += how == PADDED ? 1 + below(8) : how >= SHUFFLED ? below(2) : 0;
    }
    return span;
}

static array among_sentinels(cube_dtype dtype, cube_shape shape, layout how) {
    size_t strides[CUBE_MAX_RANK] = {0};
    const size_t span = lay_out(strides, shape, how);
    const size_t first = MARGIN + (how == SHIFTED    ? 1 + 2 * below(4)
                                   : how >= SHUFFLED ? below(8)
                                                     : 0);
    const size_t count = first + span + MARGIN;
    const size_t bytes = count * cube_dtype_size(dtype);
    array out = {0};
    OK(cube_upload(client, &out.whole, dtype, cube_shape(count),
                   memset(scratch(bytes), SENTINEL, bytes)));
    made[made_count++ % MOST_ARRAYS] = out.whole;
    out.view = cube_slice(out.whole, 0, first, first + span);
    out.view.rank = (uint32_t)shape.rank;
    memcpy(out.view.shape, shape.extents, sizeof out.view.shape);
    memcpy(out.view.strides, strides, sizeof strides);
    return out;
}

array new_output(cube_dtype dtype, cube_shape shape, layout how) {
    if (how < ALIGNED)
        return among_sentinels(dtype, shape, how);
    const int last = (int)shape.rank - 1;
    const int other = how == ALIGNED_HEADS ? 2 : last;
    const int axis = how == ALIGNED ? other : other - 1;
    cube_shape stored = shape;
    stored.extents[axis] = shape.extents[other];
    stored.extents[other] = shape.extents[axis];
    const size_t run = stored.extents[last];
    const size_t width = 16 / cube_dtype_size(dtype);
    stored.extents[last] = (cube_div_ceil(run, width) + below(2)) * width;
    array out = among_sentinels(dtype, stored, PACKED);
    out.view = cube_transpose(cube_slice(out.view, last, 0, run), axis, other);
    return out;
}

array new_input(const trial *t) {
    cube_shape stored = t->shape;
    for (size_t axis = 0; axis < stored.rank && t->x_layout == BROADCAST; axis++)
        if (below(2))
            stored.extents[axis] = 1;
    array x = new_output(t->dtype, stored, t->x_layout);
    const size_t count = cube_elements(x.view);
    number *values = new_numbers(count);
    for (size_t i = 0; i < count; i++)
        values[i] = t->fill(t, i);

    const size_t bytes = count * cube_dtype_size(t->dtype);
    void *host = scratch(bytes);
    const cube_tensor packed = tensor_of(HERE, t->dtype, values, count);
    OK(cube_read(client, packed, host, bytes));
    OK(cube_free(client, packed));
    OK(cube_write(client, x.view, host, bytes));
    x.view = cube_broadcast(x.view, t->shape);
    x.values = values_of(HERE, x.view);
    return x;
}

array new_result(cube_dtype dtype, cube_shape shape, layout how, bool accumulates) {
    return accumulates ? new_input(&(trial){dtype, shape, how, .fill = centred_operand})
                       : new_output(dtype, shape, how);
}

cube_tensor full(cube_dtype dtype, cube_shape shape, number value) {
    cube_tensor x;
    OK(cube_empty(client, &x, dtype, shape));
    OK(cube_copy(client, x, TENSOR(dtype, value)));
    return x;
}

/* A test that failed leaves handles of a closed client here, which cube_free refuses. */
void end_trial(void) {
    for (size_t i = 0; i < made_count && i < MOST_ARRAYS; i++)
        (void)cube_free(client, made[i]);
    made_count = 0;
    end_test();
}
