/* The symbols of our own kernels, in convention c1. docs/modules.md says what stands for what. */
#include <string.h>

#include "../signature/buffer.h"
#include "module.h"

static void write_view(buffer *to, const cube__parameter *view, bool has_company) {
    const char *own_code = cube_dtype_code(view->dtype); /* a struct has none */
    const char *code = own_code ? own_code : cube_dtype_code(CUBE_U8);
    if (view->rank)
        cube__put(to, "A%u%s_%xl0", view->rank, code, (1U << view->rank) - 1);
    else
        cube__put(to, "A1%s_1t1", code);
    cube__put(to, "_%s%sw", has_company ? "g0" : "",
              view->kind == CUBE__INPUT && view->rank ? "i" : "");
}

/* The token at a bit of a tuple's shape, which is read from the top: see detail/value/tuple.h. */
static uint64_t token_at(uint64_t shape, int bit) {
    return shape >> bit & 3;
}

static size_t count_items(uint64_t shape, int opening) {
    size_t items = 0;
    for (int bit = opening - 2, depth = 0; bit >= 0 && depth >= 0; bit -= 2) {
        const uint64_t token = token_at(shape, bit);
        items += depth == 0 && token != CUBE__CLOSE_TOKEN;
        depth += (token == CUBE__OPEN_TOKEN) - (token == CUBE__CLOSE_TOKEN);
    }
    return items;
}

/* A struct is an empty tuple. So is a tuple too large for its descriptor to hold its whole shape.
 */
static void write_value(buffer *to, const cube__parameter *value) {
    enum { TOP_BIT = 58, MOST_KINDS = 15 };
    const uint64_t shape = value->details[1], low_bits = 0x0555555555555555U;
    int leaves = __builtin_popcountll(shape & ~(shape >> 1) & low_bits);
    if (shape == CUBE__LEAF_TOKEN || token_at(shape, TOP_BIT)) {
        cube__put(to, "T0");
        return;
    }
    for (int bit = TOP_BIT; bit >= 0; bit -= 2) {
        if (token_at(shape, bit) == CUBE__OPEN_TOKEN)
            cube__put(to, "T%zu", count_items(shape, bit));
        if (token_at(shape, bit) != CUBE__LEAF_TOKEN)
            continue;
        const uint64_t dtype = --leaves < MOST_KINDS ? value->details[0] >> 4 * leaves & 15 : 0;
        cube__put(to, "%s%s", dtype ? "S" : "T0", dtype ? cube_dtype_code((cube_dtype)dtype) : "");
    }
}

cube_status cube__symbol_of(char **symbol, const cube_kernel *instance) {
    buffer to = {0};
    size_t views = 0;
    if (instance->flags & CUBE__LOADED) {
        cube__put(&to, "%s", cube__entry_of(instance)->symbol);
        return cube__finish_text(symbol, &to, CUBE_OK);
    }
    for (const cube__parameter *each = instance->parameters; each->name; each++)
        views += each->kind >= CUBE__INPUT;
    cube__put(&to, "%s_K%s", instance->name, cube_convention_code(CUBE_CONVENTION_C1));
    for (const cube__parameter *each = instance->parameters; each->name; each++) {
        cube__put(&to, "_");
        if (each->kind == CUBE__SCALAR)
            cube__put(&to, "S%s", cube_dtype_code((cube_dtype)each->dtype));
        else if (each->kind == CUBE__BY_VALUE)
            write_value(&to, each);
        else
            write_view(&to, each, views > 1);
    }
    for (size_t i = 0; i < 2 && instance->types[i]; i++) {
        const cube_dtype dtype = (cube_dtype)instance->types[i];
        if (cube__is_struct(dtype))
            cube__put(&to, "_I%zu", cube_dtype_size(dtype));
        else
            cube__put(&to, "_Cd_%s", cube_dtype_code(dtype));
    }
    for (size_t i = 0; i < instance->constant_count; i++) {
        const int64_t value = instance->constants[i];
        cube__put(&to, "_I%s%llu", value < 0 ? "_" : "",
                  value < 0 ? 0 - (unsigned long long)value : (unsigned long long)value);
    }
    return cube__finish_text(symbol, &to, CUBE_OK);
}

static cube_status write_symbol(char *to, size_t size, const cube_kernel *kernel,
                                const cube_argument *options, size_t count) {
    launch_call call;
    char *symbol;
    if (!to || !kernel || (count > 0 && !options))
        return FAIL(CUBE_ERROR_INVALID, "the buffer, the kernel or its options are NULL");
    TRY(cube__check_version(kernel));
    TRY(cube__split_options(options, count, &call));
    if (call.count > 0 || call.shared)
        return FAIL(CUBE_ERROR_INVALID, "only cube_types and cube_config may follow the kernel");
    TRY(cube__find_instance(kernel, &call, &kernel));
    TRY(cube__symbol_of(&symbol, kernel));
    const size_t needed = strlen(symbol) + 1;
    if (needed <= size)
        memcpy(to, symbol, needed);
    free(symbol);
    return needed <= size
               ? CUBE_OK
               : FAIL(CUBE_ERROR_LIMIT, "the symbol needs %zu bytes, and the buffer has %zu",
                      needed, size);
}

cube_status cube_kernel_symbol_boxed(char *to, size_t size, const cube_kernel *kernel,
                                     const cube_argument *options, size_t count) {
    if (to && size > 0)
        *to = '\0';
    return cube__within("cube_kernel_symbol", write_symbol(to, size, kernel, options, count));
}
