/* cube_cross_entropy. */
#include "rows.h"

static size_t classes;
static bool may_skip;

static number any_label(const trial *t, size_t index) {
    (void)t, (void)index;
    if (may_skip && below(3) == 0)
        return below(2) ? -1 : -100;
    return below(2) ? below(classes) : below(2) * (classes - 1);
}

void check_cross_entropy(trial t) {
    classes = t.shape.extents[t.shape.rank - 1] = cube_max(line_length(&t), (size_t)1);
    const cube_cross_entropy_options options = {below(2) ? 0 : 0.25,
                                                .skip_negative = may_skip = below(2)};
    const number scale = options.scale != 0 ? options.scale : 1;
    cube_shape by_row = t.shape;
    by_row.extents[by_row.rank - 1] = 1;
    by_row.rank -= below(2);
    const array logits = new_input(&t);
    const array labels = new_input(
        &(trial){below(2) ? CUBE_I32 : CUBE_I64, by_row, any_layout(), .fill = any_label});
    const array losses = new_output(CUBE_F32, by_row, any_layout());
    const array gradient = t.out_layout == IN_PLACE ? logits
                           : below(8)               ? new_output(t.dtype, t.shape, t.out_layout)
                                                    : ABSENT;
    OK(cube_cross_entropy(client, losses.view, gradient.view, logits.view, labels.view, &options));

    const number *loss = results_of(&t, losses), unit = roundoff(CUBE_F32);
    const number *slopes = cube_is_none(gradient.view) ? NULL : results_of(&t, gradient);
    for (size_t row = 0; row < cube_elements(labels.view); row++) {
        const number *x = logits.values + row * classes, label = labels.values[row];
        number top = -INFINITY, sum = 0;
        for (size_t i = 0; i < classes; i++)
            top = fmaxl(top, x[i]);
        for (size_t i = 0; i < classes; i++)
            sum += x[i] == -INFINITY ? 0 : expl(x[i] - top);
        const number expected = label < 0 ? 0 : top - x[(size_t)label] + logl(sum);
        expect_near(&t, "the loss", row, CUBE_F32, loss[row], expected,
                    unit * (64 + 2 * fabsl(expected)));
        for (size_t i = 0; i < classes && slopes; i++) {
            const number share = expl(x[i] - top) / sum;
            const number slack = share * unit * (64 + 4 * fminl(top - x[i], 200)) + 0x1p-126;
            expect_near(&t, "the gradient", row * classes + i, t.dtype, slopes[row * classes + i],
                        label < 0 ? 0 : scale * (share - (i == label)), scale * slack);
        }
    }
    end_trial();
}

static number mostly_hidden(const trial *t, size_t index) {
    return index % line_length(t) + 1 < line_length(t) && below(8) ? -INFINITY : spread(t, index);
}

TEST(cross_entropy_takes_a_vocabulary_and_hidden_classes) {
    for (cube_dtype dtype = CUBE_F16; dtype <= CUBE_F32; dtype++) {
        check_cross_entropy(row_trial(dtype, by_backend(1, 3, 9), 50257, spread));
        check_cross_entropy(row_trial(dtype, 9, 300, mostly_hidden));
        check_cross_entropy(row_trial(dtype, 9, 10, with_specials));
    }
}

TEST(a_label_outside_the_vocabulary_is_a_fault) {
    const cube_tensor logits = zeros(CUBE_F32, cube_shape(1, 5)),
                      losses = zeros(CUBE_F32, cube_shape(1));
    static const number labels[] = {5, -1, 0x1p32};
    for (size_t i = 0; i < LENGTH(labels); i++) {
        OK(cube_cross_entropy(client, losses, logits, logits, TENSOR(CUBE_I64, labels[i]), NULL));
        FAILS(CUBE_ERROR_FAULT, cube_wait(client), "label < classes", "skip_negative");
    }
}

TEST(cross_entropy_says_what_is_wrong) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(2, 3)),
                      losses = zeros(CUBE_F32, cube_shape(2));
    const cube_tensor labels = zeros(CUBE_I32, cube_shape(2)), none = CUBE_NONE;
    REFUSED(cube_cross_entropy(client, losses, none, x, x, NULL),
            "cube_cross_entropy: 'labels' is f32, where i32 or i64 is needed");
    REFUSED(cube_cross_entropy(client, losses, none, x, cube_slice(labels, 0, 0, 1), NULL),
            "'labels' has shape [1], but needs one element for each row of [2, 3]");
    REFUSED(cube_cross_entropy(client, cube_index(x, 1, 0), none, x, labels, NULL),
            "'losses' overlaps 'logits'");
    REFUSED(cube_cross_entropy(client, losses, none, cube_slice(x, 1, 0, 0), labels, NULL),
            "are empty");
    REFUSED(cube_cross_entropy(client, losses, none, x, labels,
                               &(cube_cross_entropy_options){.scale = NAN}),
            "scale is nan");
}
