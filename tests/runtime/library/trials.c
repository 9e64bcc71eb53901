/* Random trials, and the references that reductions and scans share. */
#include "library.h"

trial random_trial(cube_dtype dtype, size_t least_rank, size_t most) {
    trial t = {.dtype = dtype, .out_dtype = dtype, .fill = operand};
    t.x_layout = (layout)below(BROADCAST + 1);
    t.out_layout = (layout)below(SHUFFLED + 1);
    const size_t rank = t.shape.rank = least_rank + below((below(3) ? 4 : 9) - least_rank);
    if (rank == 0)
        return t;
    size_t count = 1;
    for (size_t axis = 0; axis < rank; axis++)
        count *= t.shape.extents[axis] = 1 + below(rank > 4 ? 2 : 3);
    for (int turn = 0; turn < 2; turn++) {
        size_t *extent = &t.shape.extents[below(rank)];
        const size_t others = count / *extent;
        *extent = (size_t)powl(fmaxl((number)most / others, 1), sqrtl(fabsl(uniform())));
        count = others * *extent;
    }
    if (below(16) == 0)
        t.shape.extents[below(rank)] = 0;
    t.axis = (int)below(2 * rank) - (int)rank;
    return t;
}

static size_t axis_of(const trial *t) {
    return (size_t)(t->axis < 0 ? t->axis + (int)t->shape.rank : t->axis);
}

size_t line_length(const trial *t) {
    return t->shape.extents[axis_of(t)];
}

size_t line_step(const trial *t) {
    size_t step = 1;
    for (size_t axis = axis_of(t) + 1; axis < t->shape.rank; axis++)
        step *= t->shape.extents[axis];
    return step;
}

size_t line_start(const trial *t, size_t line) {
    const size_t step = line_step(t);
    return line / step * step * line_length(t) + line % step;
}

number operand(const trial *t, size_t index) {
    (void)index;
    if (t->dtype == CUBE_BOOL)
        return below(2);
    if (!is_real(t->dtype))
        return decoded(t->dtype, random_bits() | (t->op == CUBE_PROD));
    const number sign = below(2) ? 1 : -1;
    if (t->op == CUBE_PROD)
        return below(line_length(t) + 1) >= 8 ? sign : sign * (below(2) ? 2 : 0.5);
    /* The errors in adding one value over and over do not cancel, so those sums are exact. */
    return t->x_layout == BROADCAST ? sign * (1 + below(8)) / 4 : sign + uniform() / 2;
}

running start_running(const trial *t, cube_dtype dtype) {
    const number identity = t->op == CUBE_MIN   ? INFINITY
                            : t->op == CUBE_MAX ? -INFINITY
                                                : (number)(t->op == CUBE_PROD);
    return (running){held(dtype == CUBE_BOOL ? CUBE_U8 : dtype, identity), 0};
}

static uint64_t bits_of(number whole) {
    return whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

void take_in(running *total, const trial *t, cube_dtype dtype, number value) {
    const number old = total->value;
    if (t->op == CUBE_MIN || t->op == CUBE_MAX) {
        if (isnan(value) || (t->op == CUBE_MIN ? value < old : value > old))
            total->value = value;
    } else if (!is_real(dtype)) {
        const uint64_t bits =
            t->op == CUBE_PROD ? bits_of(old) * bits_of(value) : bits_of(old) + bits_of(value);
        total->value = is_signed(dtype) ? (number)(int64_t)bits : (number)bits;
    } else if (t->op == CUBE_PROD) {
        total->value *= value;
    } else {
        total->value += value;
        total->slack += 6 * roundoff(working_dtype(dtype)) * fabsl(value);
    }
}

number centred_operand(const trial *t, size_t index) {
    (void)index;
    return is_real(t->dtype) ? uniform() : decoded(t->dtype, random_bits());
}

const char *layout_name(layout how) {
    static const char *const names[] = {"packed",          "shifted",      "padded",   "reversed",
                                        "shuffled",        "broadcast",    "in place", "aligned",
                                        "aligned columns", "aligned heads"};
    return names[how];
}

static void fail_trial(const trial *t, const char *problem) {
    char shape[200] = "";
    for (size_t axis = 0; axis < t->shape.rank; axis++)
        (void)snprintf(strchr(shape, '\0'), 24, "%s%zu", axis ? ", " : "", t->shape.extents[axis]);
    ck_abort_msg("%s by %s; x is %s [%s] %s, out is %s %s, op %d, axis %d%s", problem,
                 cube_last_path(), cube_dtype_name(t->dtype), shape, layout_name(t->x_layout),
                 cube_dtype_name(t->out_dtype), layout_name(t->out_layout), (int)t->op, t->axis,
                 t->exclusive ? ", exclusive" : "");
}

void expect_near(const trial *t, const char *what, size_t index, cube_dtype dtype, number actual,
                 number expected, number slack) {
    if (actual == expected || (isnan(actual) && isnan(expected)))
        return;
    const number underflow = dtype == CUBE_F16 ? 0x1p-25 : dtype == CUBE_BF16 ? 0x1p-134 : 0;
    const number allowed = slack + roundoff(dtype) * (fabsl(expected) + slack) + underflow;
    const bool may_overflow = dtype != EXACTLY && isinf(actual) &&
                              actual == held(dtype, expected + copysignl(slack, actual));
    if (isfinite(expected) && (fabsl(actual - expected) <= allowed || may_overflow ||
                               (dtype != EXACTLY && actual == held(dtype, expected))))
        return;
    char problem[400];
    (void)snprintf(problem, sizeof problem, "%s, at %zu: expected %.20Lg, but got %.20Lg", what,
                   index, expected, actual);
    fail_trial(t, problem);
}

void expect_all(test_site site, cube_tensor tensor, number expected, number share) {
    const number *actual = values_of(site, tensor);
    for (size_t at = 0; at < cube_elements(tensor); at++)
        if (!(fabsl(actual[at] - expected) <= share * fabsl(expected)))
            ck_abort_msg("%s:%d: %s gave %.9Lg for %.9Lg in %s, at %zu", site.file, site.line,
                         cube_last_path(), actual[at], expected, cube_dtype_name(tensor.dtype), at);
}

const number *results_of(const trial *t, array out) {
    const number *values = values_of(HERE, out.view);
    const size_t size = cube_dtype_size(out.view.dtype);
    const size_t bytes = cube_elements(out.whole) * size;
    u8 *host = memset(scratch(bytes), SENTINEL, bytes);
    OK(cube_write(client, out.view, host, cube_elements(out.view) * size));
    OK(cube_read(client, out.whole, host, bytes));
    for (size_t i = 0; i < bytes; i++)
        if (host[i] != SENTINEL)
            fail_trial(t, "a sentinel was overwritten");
    return values;
}

cube_tensor mixed_sizes(void) {
    const size_t count = by_backend(1 << 16, 1 << 22, 1 << 22);
    f32 *host = scratch(count * sizeof *host);
    for (size_t i = 0; i < count; i++)
        host[i] = (f32)uniform() * (f32)(1U << below(30));
    cube_tensor x;
    OK(cube_upload(client, &x, CUBE_F32, cube_shape(count), host));
    return x;
}

void expect_repeatable(cube_status work(cube_tensor out, cube_tensor x), cube_tensor out,
                       cube_tensor x) {
    const size_t bytes = cube_elements(out) * cube_dtype_size(out.dtype);
    void *first = scratch(bytes);
    void *later = scratch(bytes);
    for (size_t run = 0; run < by_backend(2, 20, 100); run++) {
        OK(work(out, x));
        OK(cube_read(client, out, run ? later : first, bytes));
        ck_assert_msg(run == 0 || memcmp(first, later, bytes) == 0, "run %zu differs", run);
    }
}
