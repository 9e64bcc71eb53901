/* cube embed: a C file that gives a program's kernels their OpenCL code. See detail/abi/portable.h.
 */
#include "export.h"

enum { LINE_BYTES = 64 };

static void write_bytes(FILE *to, const compiled *code) {
    (void)fputs("    {\"", to);
    for (size_t i = 0; code->code && i < code->size; i++) {
        const unsigned char byte = (unsigned char)code->code[i];
        const bool is_plain = byte >= ' ' && byte <= '~' && !strchr("\"\\?", byte);
        (void)fprintf(to, is_plain ? "%c%s" : "\\%03o%s", byte,
                      (i + 1) % LINE_BYTES ? "" : "\"\n     \"");
    }
    (void)fprintf(to, "\", %zu},\n", code->size);
}

static void write_kernels(FILE *to, const cube_module *module, const char *before,
                          const char *after) {
    for (size_t i = 0; i < module->count; i++)
        if (!module->entries[i].kernel.previous)
            (void)fprintf(to, "%s%s%s\n", before, module->entries[i].kernel.name, after);
}

/* A kernel that the program's own compiler left out has no address. */
static cube_status write_source(const char *path, const cube_module *module,
                                const compiled *codes) {
    FILE *to = fopen(path, "we");
    if (!to)
        return cube__file_failure(path);
    (void)fputs("/* Made by cube embed. */\n#include <cube/detail/abi/portable.h>\n\n", to);
    write_kernels(to, module, "CUBE__DECLARE_KERNEL(", ");");
    (void)fputs("static const struct cube_kernel *const *const kernels[] = {\n", to);
    write_kernels(to, module, "    &cube__own_", ",");
    (void)fputs(
        "    0};\nstatic cube__embedded code = {0, kernels, sizeof kernels / sizeof *kernels, {\n",
        to);
    write_bytes(to, &codes[0]);
    write_bytes(to, &codes[1]);
    (void)fputs(
        "}, 0};\n\n"
        "__attribute__((constructor)) static void add(void) { cube__add_embedded(&code); }\n"
        "__attribute__((destructor)) static void drop(void) { cube__remove_embedded(&code); }\n",
        to);
    const bool failed = ferror(to);
    return fclose(to) != 0 || failed ? cube__file_failure(path) : CUBE_OK;
}

static cube_status write_both(const export_request *request, const char *path, compiled *codes,
                              cube_client *client) {
    static const char *const names[] = {"spirv", "ptx"};
    cube_module *module;
    for (size_t i = 0; i < 2; i++)
        if (strstr(request->architecture, names[i]))
            TRY(compile_module(request, names[i], &codes[i]));
    const compiled *one = &codes[codes[0].code ? 0 : 1];
    TRY(cube__within(request->source,
                     cube_module_load_bytes(client, &module, one->code, one->size)));
    return write_source(path, module, codes);
}

/* The CPU's client reads any module. */
cube_status embed_modules(const export_request *request, const char *path) {
    compiled codes[2] = {0};
    cube_client *client;
    TRY(cube_open(&client, "cpu"));
    const cube_status status = write_both(request, path, codes, client);
    free(codes[0].code);
    free(codes[1].code);
    return cube_close(client) ?: status;
}
