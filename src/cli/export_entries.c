/* Which instances cube export builds, and the source that builds them. */
#include <string.h>

#include "export.h"

enum { MOST_INSTANCES = 128, INSTANCE_BITS = 7 };

/* One of --kernel, --types and --config: which of its values were met, and what there was. */
typedef struct filter {
    const char *name;
    const repeated *option;
    bool met[MOST_REPEATS];
    text offered;
} filter;

typedef struct output {
    FILE *source;
    FILE *manifest;
    char *manifest_text;
    size_t manifest_size;
    filter filters[3];
} output;

/* A type alone stands for every pair that begins with it. A kernel with no such rows passes. */
static bool passes(filter *test, const char *row) {
    const size_t first = strcspn(row, ":");
    text spaced = {""};
    bool passed = test->option->count == 0 || !*row;
    cube__append(&spaced, " %s ", row);
    if (*row && !strstr(test->offered.chars, spaced.chars))
        cube__append(&test->offered, "%s ", row);
    for (size_t i = 0; i < test->option->count; i++) {
        const char *wanted = test->option->values[i];
        if (strcmp(wanted, row) == 0 || (strlen(wanted) == first && !strncmp(wanted, row, first)))
            passed = test->met[i] = true;
    }
    return passed;
}

static bool is_wanted(filter *filters, const cube_kernel *instance) {
    text types = {""}, config = {""};
    for (size_t i = 0; i < 2 && instance->types[i]; i++)
        cube__append(&types, "%s%s", i ? ":" : "", cube_dtype_name((cube_dtype)instance->types[i]));
    for (size_t i = 0; i < instance->constant_count; i++)
        cube__append(&config, "%s%lld", i ? "," : "", (long long)instance->constants[i]);
    return !(instance->flags & CUBE__SKIPPED) && passes(&filters[0], instance->name) &&
           passes(&filters[1], types.chars) && passes(&filters[2], config.chars);
}

static bool has_boxes(const cube_kernel *instance) {
    for (const cube__parameter *each = instance->parameters; each->name; each++)
        if (cube__has_box(each) || cube__is_streamed(each))
            return true;
    return false;
}

/* Two lists of promises may come to one signature, which is then built once. */
static cube_status write_entry(output *to, const cube_kernel *instance, size_t index,
                               const char *promises) {
    char *symbol = NULL, *hints = NULL, bits[INSTANCE_BITS + 1] = "";
    size_t size;
    FILE *stream = open_memstream(&hints, &size);
    if (!stream)
        return cube__out_of_memory();
    cube_status status = promised_symbol(&symbol, stream, instance, promises);
    if ((fclose(stream) | fflush(to->manifest)) != 0)
        status = cube__out_of_memory();
    for (size_t bit = 0; bit < INSTANCE_BITS; bit++)
        bits[bit] = index >> (INSTANCE_BITS - 1 - bit) & 1 ? '1' : '0';
    const char *seen = status == CUBE_OK ? to->manifest_text : NULL;
    while (seen && (seen = strstr(seen + 1, symbol)) &&
           (seen[-1] != ' ' || seen[strlen(symbol)] != ' '))
        continue;
    if (status == CUBE_OK && !seen) {
        const bool boxed = has_boxes(instance);
        (void)fprintf(to->source, "CUBE__EXPORTED_ENTRY(%s, cube__%s_%s, %s, %s)\n", symbol,
                      instance->name, bits, boxed ? "const &" : "", boxed ? "" : hints);
        cube__add_to_manifest(to->manifest, symbol, instance);
    }
    free(hints);
    free(symbol);
    return status;
}

static cube_status write_kernel(output *to, const repeated *promises, const cube_kernel *kernel) {
    const cube_kernel *backwards[MOST_INSTANCES];
    size_t count = 0;
    TRY(cube__check_version(kernel));
    for (; kernel && count < MOST_INSTANCES; kernel = kernel->previous)
        backwards[count++] = kernel;
    for (size_t index = 0; index < count; index++) {
        const cube_kernel *instance = backwards[count - 1 - index];
        const size_t signatures = is_wanted(to->filters, instance) ? promises->count : 0;
        if (signatures > 0)
            TRY(cube__within(instance->name, cube__check_flags(instance)));
        for (size_t i = 0; i < signatures; i++)
            TRY(write_entry(to, instance, index, promises->values[i]));
    }
    return CUBE_OK;
}

static cube_status write_all(output *to, const repeated *promises, const cube_kernel **kernels) {
    cube__begin_manifest(to->manifest);
    for (; *kernels; kernels++)
        TRY(write_kernel(to, promises, *kernels));
    for (const filter *each = to->filters; each < to->filters + 3; each++)
        for (size_t i = 0; i < each->option->count; i++)
            if (!each->met[i])
                return FAIL(CUBE_ERROR_INVALID, "%s %s matches nothing; the choices are:%s",
                            each->name, each->option->values[i],
                            each->offered.chars[1] ? each->offered.chars : " none");
    if (fflush(to->manifest) != 0)
        return cube__out_of_memory();
    (void)fprintf(to->source, "extern \"C\" { __device__ __attribute__((used)) char %s[] =\n",
                  MANIFEST_NAME);
    for (const char *line = to->manifest_text; *line; line += strcspn(line, "\n") + 1)
        (void)fprintf(to->source, "\"%.*s\\n\"\n", (int)strcspn(line, "\n"), line);
    (void)fprintf(to->source, "; }\n");
    return CUBE_OK;
}

cube_status write_entries(FILE *to, const export_request *request, const cube_kernel **kernels) {
    output all = {.source = to,
                  .filters = {{"--kernel", &request->kernels, .offered = {" "}},
                              {"--types", &request->types, .offered = {" "}},
                              {"--config", &request->configs, .offered = {" "}}}};
    all.manifest = open_memstream(&all.manifest_text, &all.manifest_size);
    if (!all.manifest)
        return cube__out_of_memory();
    const cube_status status = write_all(&all, &request->promises, kernels);
    (void)fclose(all.manifest);
    free(all.manifest_text);
    return status;
}
