#include "export.h"

/* "(f16), (i8, i32)" from f16 and i8:i32, or NULL from none. */
static cube_status join_rows(char **list, const repeated *rows) {
    size_t size;
    FILE *to = rows->count ? open_memstream(list, &size) : NULL;
    for (size_t i = 0; to && i < rows->count; i++) {
        (void)fputs(i ? ", (" : "(", to);
        for (const char *next = rows->values[i]; *next; next++)
            (void)fputc(*next == ':' ? ',' : *next, to);
        (void)fputc(')', to);
    }
    return !rows->count || (to && fclose(to) == 0) ? CUBE_OK : cube__out_of_memory();
}

cube_status compile_module(const export_request *request, const char *architecture,
                           compiled *made) {
    static compile_request asked;
    char *types = NULL, *configs = NULL;
    cube_status status =
        join_rows(&types, &request->types) ?: join_rows(&configs, &request->configs);
    const cube_compile_options options = {types,
                                          configs,
                                          request->macros.values,
                                          request->folders.values,
                                          .architecture = architecture,
                                          .memory_only = true};
    status = status ?: cube__make_request(&asked, NULL, request->source, &options, &(cube_device_info){0})
                    ?: cube__obtain_code(&asked, made);
    free(made->includes);
    free(asked.read);
    free(types);
    free(configs);
    return status;
}

cube_status export_compiled(const export_request *request, const char *path) {
    compiled made = {0};
    const cube_status status =
        compile_module(request, request->architecture, &made)
            ?: cube__write_file(path[0] == '/' ? "" : ".", path, made.code, made.size);
    free(made.code);
    return status;
}
