/* One run of the compiler, in a folder of its own:
 *
 *   include/    cube's headers
 *   source/     a copy of the source, under its own name, since a generic file includes that
 *   main.cu     the options, and then that copy
 *   folderN     for nvcc, a link to a folder whose name its shell would not take as text */
#include <errno.h>
#include <ftw.h>
#include <time.h>
#include <unistd.h>

#include "../core/file.h"
#include "../module/host_code.h"
#include "compile.h"

typedef struct workspace {
    const compile_request *request;
    char folder[PATH_MAX];
    char name[PATH_MAX]; /* the source's, as it can stand in an #include */
    char spelled[][PATH_MAX];
} workspace;

static bool is_plain(const char *path) {
    return !path[strspn(path,
                        "/._-+@abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")];
}

static void write_string(FILE *to, const char *characters) {
    (void)fputc('"', to);
    for (; *characters; characters++)
        (void)fprintf(to, strchr("\"\\?\r\n", *characters) ? "\\%03o" : "%c", *characters);
    (void)fputs("\"\n", to);
}

static const char *last_part(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void write_source(FILE *to, const workspace *in) {
    (void)fputs("#line 1 ", to);
    write_string(to, in->name);
    (void)fprintf(to, "%s\n", in->request->source);
}

static void write_main(FILE *to, const workspace *in) {
    const cube_compile_options *options = in->request->options;
    (void)fputs("#line 1 \"the options\"\n#define CUBE__COMPILED\n", to);
    if (options->types)
        (void)fprintf(to, "#define CUBE__GIVEN_TYPES %s\n", options->types);
    if (options->configs)
        (void)fprintf(to, "#define CUBE__GIVEN_CONFIGS %s\n", options->configs);
    for (const char *const *each = options->defines; each && *each; each++) {
        const char *equals = strchr(*each, '=');
        (void)fprintf(to, "#line 1 \"the define of %.*s\"\n", (int)strcspn(*each, "=("), *each);
        (void)fprintf(to, "#define %.*s %s\n", (int)strcspn(*each, "="), *each,
                      equals ? equals + 1 : "1");
    }
    (void)fprintf(to, "#include \"source/%s\"\n", last_part(in->name));
    if (!in->request->for_gpu && !in->request->for_opencl)
        cube__write_imports(to);
}

static cube_status write_with(const workspace *in, const char *name,
                              void (*write)(FILE *, const workspace *)) {
    char path[2 * PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s/%s", in->folder, name);
    cube__make_folders(path);
    FILE *file = fopen(path, "we");
    if (!file)
        return cube__file_failure(path);
    write(file, in);
    const bool failed = ferror(file);
    return fclose(file) != 0 || failed ? cube__file_failure(path) : CUBE_OK;
}

static cube_status spell_folder(workspace *in, size_t index) {
    char *spelled = in->spelled[index], link[PATH_MAX + 32];
    if (!realpath(in->request->folders[index], spelled))
        return cube__within("a folder", cube__file_failure(in->request->folders[index]));
    if (is_plain(spelled) || !(in->request->for_gpu || strpbrk(spelled, "\\\r\n\t")))
        return CUBE_OK;
    (void)snprintf(link, sizeof link, "%s/folder%zu", in->folder, index);
    if (symlink(spelled, link) != 0)
        return cube__file_failure(link);
    (void)snprintf(spelled, PATH_MAX, "folder%zu", index);
    return CUBE_OK;
}

static cube_status fill(workspace *in) {
    char copy[PATH_MAX + 16];
    (void)snprintf(in->name, PATH_MAX, "%s", in->request->name);
    for (char *odd = (char *)last_part(in->name); (odd = strpbrk(odd, "\"\\\r\n\t"));)
        *odd = '_';
    (void)snprintf(copy, sizeof copy, "source/%s", last_part(in->name));
    TRY(cube__unpack_headers(in->folder));
    TRY(cube__unpack(in->folder, in->request->files));
    TRY(write_with(in, copy, write_source));
    TRY(write_with(in, "main.cu", write_main));
    for (size_t i = 0; i < in->request->folder_count; i++)
        TRY(spell_folder(in, i));
    return CUBE_OK;
}

/* Host code that no kernel reaches is dropped, so a whole program's file will do. nvcc's own -MD
 * would preprocess the source twice. */
static cube_status run(const workspace *in, const compiler *with) {
    static const char *const for_host[] = {"-std=gnu11",
                                           "-MD",
                                           "-MF",
                                           "rule",
                                           "-x",
                                           "c",
                                           "-Werror=implicit-function-declaration",
                                           "-fPIC",
                                           "-shared",
                                           "-fvisibility=hidden",
                                           "-ffunction-sections",
                                           "-fdata-sections",
                                           "-Wl,--gc-sections,-z,defs",
                                           NULL};
    const compile_request *request = in->request;
    const bool simulated = strcmp(request->architecture, "sim") == 0;
    const char *words[4 * MOST_FOLDERS + 64] = {with->path, simulated ? "-O1" : "-O2", "-Iinclude",
                                                "-o", "code"};
    size_t count = 5;
    for (const char *const *each = request->for_gpu
                                       ? (const char *[]){"-cubin", "-arch", request->architecture,
                                                          "-Xcompiler", "-MD,-MF,rule", NULL}
                                   : request->for_opencl ? cube__opencl_words(request)
                                                         : for_host;
         *each; each++)
        words[count++] = *each;
    if (simulated)
        words[count++] = "-DCUBE_SIM";
    for (size_t i = 0; i < request->folder_count; i++) {
        const bool is_own = i == 0 && request->own_folder[0];
        if (is_own && request->for_gpu)
            words[count++] = "-Xcompiler";
        words[count++] = is_own ? "-iquote" : "-I";
        if (is_own && request->for_gpu)
            words[count++] = "-Xcompiler";
        words[count++] = in->spelled[i];
    }
    words[count++] = "main.cu";
    words[count] = request->for_gpu || request->for_opencl ? NULL : "-lm";
    TRY(cube__run_compiler(request, words, in->folder));
    return cube__translate(request, in->folder);
}

static cube_status build_in(workspace *in, const compiler *with, compiled *made) {
    char path[PATH_MAX + 8];
    struct timespec began;
    size_t size;
    TRY(fill(in));
    clock_gettime(CLOCK_REALTIME, &began);
    TRY(run(in, with));
    (void)snprintf(path, sizeof path, "%s/code", in->folder);
    if (!(made->code = cube__read_whole(path, &made->size)))
        return FAIL(CUBE_ERROR_INVALID, "%s wrote no code: %s", in->request->compiler,
                    strerror(errno));
    (void)snprintf(path, sizeof path, "%s/rule", in->folder);
    char *rule = cube__read_whole(path, &size);
    made->includes =
        rule ? cube__list_includes(rule, in->request, in->spelled, with, in->folder, began) : NULL;
    free(rule);
    return CUBE_OK;
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

cube_status cube__build(const compile_request *request, const compiler *with, compiled *made) {
    const char *temporary = secure_getenv("TMPDIR");
    workspace *in = malloc(sizeof *in + request->folder_count * sizeof *in->spelled);
    if (!in)
        return cube__out_of_memory();
    in->request = request;
    char parent[PATH_MAX];
    const bool suits =
        temporary && realpath(temporary, parent) && (is_plain(parent) || !request->for_gpu);
    (void)snprintf(in->folder, PATH_MAX, "%.4000s/cube-XXXXXX", suits ? parent : "/tmp");
    const bool has_folder = mkdtemp(in->folder);
    const cube_status status =
        has_folder ? build_in(in, with, made) : cube__file_failure(in->folder);
    if (has_folder)
        (void)nftw(in->folder, remove_one, 16, FTW_DEPTH | FTW_PHYS);
    free(in);
    return status;
}
