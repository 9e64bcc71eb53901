/* The steps of cube export, and its files. The output appears whole, or not at all. */
#include "export.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef char file_path[PATH_MAX + 32];

typedef struct workspace {
    file_path source, headers, folder, library, wrapper, unfinished;
} workspace;

static cube_status refuse_file(const char *path) {
    return FAIL(CUBE_ERROR_INVALID, "%s: %s", path, strerror(errno));
}

/* `words` ends with a null pointer. */
static cube_status compile(const export_request *request, const workspace *files,
                           const char *const *words) {
    const char *named = getenv("NVCC"), *nvcc = named && *named ? named : "nvcc";
    const char *line[4 * MOST_REPEATS + 32] = {nvcc, "-O2",   "-x",
                                               "cu", "-arch", request->architecture};
    size_t count = 6;
    pid_t child;
    int outcome;
    for (size_t i = 0; i < request->folders.count + request->macros.count; i++) {
        const size_t macro = i - request->folders.count;
        line[count++] = i < request->folders.count ? "-I" : "-D";
        line[count++] =
            i < request->folders.count ? request->folders.values[i] : request->macros.values[macro];
    }
    line[count++] = "-I";
    line[count++] = files->headers;
    while (*words)
        line[count++] = *words++;
    const int error = posix_spawnp(&child, nvcc, NULL, NULL, (char *const *)line, environ);
    if (error)
        return FAIL(CUBE_ERROR_UNSUPPORTED, "it needs the CUDA compiler, but %s: %s; set NVCC",
                    nvcc, strerror(error));
    if (waitpid(child, &outcome, 0) != child || outcome != 0)
        return FAIL(CUBE_ERROR_INVALID, "%s could not compile %s", nvcc, request->source);
    return CUBE_OK;
}

static cube_status find_files(const export_request *request, workspace *files) {
    const char *temporary = getenv("TMPDIR");
    char found[PATH_MAX];
    if (!realpath(request->source, files->source))
        return refuse_file(request->source);
    if (realpath(request->output, found) && strcmp(found, files->source) == 0)
        return FAIL(CUBE_ERROR_INVALID, "-o names the source file");
    if (!realpath("/proc/self/exe", found))
        return refuse_file("/proc/self/exe");
    (void)snprintf(files->headers, sizeof(file_path), "%.*s/../include",
                   (int)(strrchr(found, '/') - found), found);
    (void)snprintf(found, sizeof found, "%s/cube-XXXXXX",
                   temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(found))
        return refuse_file(found);
    (void)snprintf(files->folder, sizeof(file_path), "%s", found);
    (void)snprintf(files->library, sizeof(file_path), "%s/list.so", found);
    (void)snprintf(files->wrapper, sizeof(file_path), "%s/entries.cu", found);
    (void)snprintf(files->unfinished, sizeof(file_path), "%s.%d.tmp", request->output, getpid());
    FILE *trial = fopen(files->unfinished, "w");
    return trial && fclose(trial) == 0 ? CUBE_OK : refuse_file(request->output);
}

/* The library stays open, since the descriptors lie in it. Faults name the source as it was given.
 */
static cube_status write_wrapper(const export_request *request, const workspace *files) {
    void *library = dlopen(files->library, RTLD_LAZY);
    if (!library)
        return FAIL(CUBE_ERROR_INVALID, "%s must hold kernels that need no other file: %s",
                    request->source, dlerror());
    const cube_kernel **kernels = dlsym(library, "cube__exported");
    if (!kernels || !kernels[0])
        return FAIL(CUBE_ERROR_INVALID, "%s has no cube_kernel", request->source);
    if (kernels[CUBE__MAX_EXPORTED - 1])
        return FAIL(CUBE_ERROR_LIMIT, "a file has fewer than %d kernels", CUBE__MAX_EXPORTED);
    FILE *wrapper = fopen(files->wrapper, "w");
    if (!wrapper)
        return refuse_file(files->wrapper);
    (void)fprintf(wrapper, "#include \"%s\"\n", request->source);
    const cube_status status = write_entries(wrapper, request, kernels);
    return fclose(wrapper) == 0 ? status : refuse_file(files->wrapper);
}

static cube_status export_for_gpu(const export_request *request, const workspace *files) {
    TRY(compile(request, files,
                (const char *[]){"-DCUBE__EXPORT=1", "-w", "-shared", "-Xcompiler", "-fPIC",
                                 files->source, "-o", files->library, NULL}));
    TRY(write_wrapper(request, files));
    return compile(request, files,
                   (const char *[]){"-DCUBE__EXPORT=2", "-I.", "-cubin", files->wrapper, "-o",
                                    files->unfinished, NULL});
}

static cube_status build(const export_request *request, workspace *files) {
    TRY(find_files(request, files));
    TRY(request->embeds ? embed_modules(request, files->unfinished)
        : strncmp(request->architecture, "sm_", strlen("sm_")) == 0
            ? export_for_gpu(request, files)
            : export_compiled(request, files->unfinished));
    return rename(files->unfinished, request->output) == 0 ? CUBE_OK : refuse_file(request->output);
}

int export_command(const char *name, int count, char **arguments) {
    static export_request request;
    static workspace files;
    request.embeds = strcmp(name, "embed") == 0;
    const bool understood = read_request(&request, count, arguments) == CUBE_OK;
    const bool built = understood && build(&request, &files) == CUBE_OK;
    if (!built)
        (void)fprintf(stderr, "cube: %s: %s\n", name, cube_last_error());
    (void)unlink(files.library);
    (void)unlink(files.wrapper);
    (void)unlink(files.unfinished);
    (void)rmdir(files.folder);
    return built ? EXIT_SUCCESS : understood ? EXIT_FAILURE : 2;
}
