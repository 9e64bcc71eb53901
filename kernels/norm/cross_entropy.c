/* cube_cross_entropy. */
#include "cross_entropy.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"
#include "checks.h"

cube_extern(cube_library_cross_entropy);

enum { LOGITS, GRADIENT, LOSSES, LABELS, OPERANDS };
enum { MOST_SHORT_CLASSES = 2048 };

static cube_status launch_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    const cube_cross_entropy_options *options = context;
    const cube_tensor logits = tensors[LOGITS], labels = tensors[LABELS];
    const bool wide = labels.dtype == CUBE_I64, is_short = logits.shape[3] <= MOST_SHORT_CLASSES;
    const size_t configs[][2] = {{LONG_LOGITS}, {SHORT_LOGITS}};
    cube_library_note_path(is_short ? "cross_entropy/short_rows" : "cross_entropy/long_rows");
    return cube_launch(client, cube_library_cross_entropy, batch_grid(logits, logits.shape[2]),
                       tensors[LOSSES], tensors[GRADIENT], logits, wide ? CUBE_NONE : labels,
                       wide ? labels : CUBE_NONE, options->scale != 0 ? options->scale : 1,
                       options->skip_negative,
                       cube_config(configs[is_short][0], configs[is_short][1]));
}

static cube_status run(cube_client *client, cube_tensor losses, cube_tensor gradient,
                       cube_tensor logits, cube_tensor labels,
                       const cube_cross_entropy_options *options) {
    static const char name[] = "cube_cross_entropy_options";
    TRY(CHECK_TENSORS(client, {"losses", &losses, WRITTEN, NULL},
                      {"gradient", &gradient, WRITTEN_IF_GIVEN, &logits},
                      {"logits", &logits, READ, NULL}, {"labels", &labels, READ, NULL}));
    if (!is_float_of(logits.dtype, 16, 32))
        return INVALID("'logits' is %s, where f16, bf16 or f32 is needed",
                       cube_dtype_name(logits.dtype));
    TRY(cube_library_float_rows("logits", logits));
    TRY(cube_library_like("gradient", gradient, logits));
    TRY(cube_library_dtype("losses", losses, CUBE_F32));
    if (labels.dtype != CUBE_I32 && labels.dtype != CUBE_I64)
        return INVALID("'labels' is %s, where i32 or i64 is needed", cube_dtype_name(labels.dtype));
    TRY(cube_library_by_row("losses", &losses, logits));
    TRY(cube_library_by_row("labels", &labels, logits));
    TRY(cube_library_reserved(name, options->reserved8, sizeof options->reserved8));
    TRY(cube_library_reserved(name, options->reserved, sizeof options->reserved));
    TRY(cube_library_scale(options->scale, CUBE_F32));
    if (cube_elements(losses) == 0)
        return CUBE_OK;
    if (cube_elements(logits) == 0)
        return INVALID("the rows of 'logits' are empty, so no label is one of their classes");
    operands all = {{logits, cube_alias(gradient), losses, labels}, OPERANDS};
    cube_library_simplify(&all, false);
    return cube_library_batches(client, &all, launch_slice, options);
}

cube_status cube_cross_entropy(cube_client *client, cube_tensor losses, cube_tensor gradient,
                               cube_tensor logits, cube_tensor labels,
                               const cube_cross_entropy_options *options) {
    static const cube_cross_entropy_options defaults;
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(
        call, run(client, losses, gradient, logits, labels, options ? options : &defaults));
}
