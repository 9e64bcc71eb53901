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

static void write_name(void *to, const char *path) {
    for (; *path; path++)
        (void)fprintf(to, *path == '$' ? "$%c" : strchr(" #", *path) ? "\\%c" : "%c", *path);
}

static void write_prerequisite(void *to, const char *path) {
    (void)fputc(' ', to);
    write_name(to, path);
}

/* As with -MP, so that a header may be removed. */
static void write_empty_rule(void *to, const char *path) {
    (void)fputc('\n', to);
    write_name(to, path);
    (void)fputc(':', to);
}

static cube_status write_depfile(const export_request *request, const compile_request *asked,
                                 const char *includes) {
    if (!includes)
        return FAIL(CUBE_ERROR_INVALID, "a file changed while %s was compiled", request->source);
    FILE *to = fopen(request->depfile, "we");
    if (!to)
        return cube__file_failure(request->depfile);
    write_name(to, request->output);
    (void)fputc(':', to);
    write_prerequisite(to, request->source);
    cube__visit_includes(includes, asked, write_prerequisite, to);
    cube__visit_includes(includes, asked, write_empty_rule, to);
    const bool failed = fputc('\n', to) == EOF || ferror(to);
    return fclose(to) != 0 || failed ? cube__file_failure(request->depfile) : CUBE_OK;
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
    if (status == CUBE_OK && request->depfile)
        status = write_depfile(request, &asked, made->includes);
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
