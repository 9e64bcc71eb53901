/* Checks the arguments of cube_compile, and works out the key of their result. */
#include <errno.h>

#include "../core/file.h"
#include "compile.h"

static const cube_compile_options defaults;

#define WORD_CHARACTERS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* It becomes the rest of a line of C, and must not run on into the next. */
static cube_status check_line(const char *what, const char *line) {
    size_t end = line ? strlen(line) : 0;
    while (end > 0 && (line[end - 1] == ' ' || line[end - 1] == '\t'))
        end--;
    if (line && (end == 0 || strpbrk(line, "\r\n") || line[end - 1] == '\\'))
        return FAIL(CUBE_ERROR_INVALID,
                    "%s is '%.200s', but must be one line, not empty, with no backslash at its end",
                    what, line);
    return CUBE_OK;
}

static cube_status check_options(const cube_compile_options *options) {
    if (memcmp(options->reserved, defaults.reserved, sizeof defaults.reserved) != 0 ||
        memcmp(options->reserved8, defaults.reserved8, sizeof defaults.reserved8) != 0)
        return FAIL(
            CUBE_ERROR_INVALID,
            "the reserved fields of cube_compile_options must be zero; start it with = {0}");
    if (!(options->seconds >= 0))
        return FAIL(CUBE_ERROR_INVALID, "the seconds are %g, but must be 0 or more",
                    options->seconds);
    TRY(check_line("the list of types", options->types));
    TRY(check_line("the list of configs", options->configs));
    TRY(check_line("the name", options->name));
    for (const char *const *each = options->defines; each && *each; each++) {
        const size_t length = strspn(*each, WORD_CHARACTERS);
        TRY(check_line("a define", *each));
        if (length == 0 || !strchr("=(", (*each)[length]))
            return FAIL(CUBE_ERROR_INVALID, "a define is '%.200s', but must be NAME or NAME=value",
                        *each);
    }
    return CUBE_OK;
}

/* Only sm_90 has instructions of its own that cube uses. */
static cube_status choose_target(compile_request *request, const cube_device_info *device) {
    const char *given = request->options->architecture;
    const bool on_gpu =
        device->backend == CUBE_BACKEND_CUDA || device->backend == CUBE_BACKEND_OPENCL;
    (void)snprintf(request->architecture, sizeof request->architecture, "%.20s%s",
                   given    ? given
                   : on_gpu ? device->isa
                            : device->device,
                   !given && on_gpu && device->features & CUBE_FEATURE_SM90A ? "a" : "");
    const char *name = request->architecture;
    request->for_gpu = strncmp(name, "sm_", 3) == 0 && !name[strspn(name, WORD_CHARACTERS)];
    request->for_opencl = strcmp(name, "spirv") == 0 || strcmp(name, "ptx") == 0;
    if (!request->for_gpu && !request->for_opencl && strcmp(name, "cpu") != 0 &&
        strcmp(name, "sim") != 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "the architecture is '%s'; use cpu, sim, spirv, ptx, or one such as sm_90a",
                    name);
    const char *named = request->options->compiler;
    named = named ? named : secure_getenv(cube__compiler_setting(request));
    request->compiler = named && *named       ? named
                        : request->for_gpu    ? "nvcc"
                        : request->for_opencl ? "clang-19"
                                              : "cc";
    return CUBE_OK;
}

static cube_status take_source(compile_request *request, const char *source, const char *path) {
    if (path && !(source = request->read = cube__read_whole(path, &request->size)))
        return cube__file_failure(path);
    request->name = path ? path : request->options->name ? request->options->name : "source.cu";
    if (path && strlen(source) != request->size)
        return FAIL(CUBE_ERROR_INVALID,
                    "%s has a zero byte, as UTF-16 and binary files do; save it as UTF-8", path);
    request->source = source + (strncmp(source, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    request->size = strlen(request->source);
    if (path) {
        const char *slash = strrchr(path, '/');
        (void)snprintf(request->own_folder, PATH_MAX, "%.*s",
                       slash > path ? (int)(slash - path) : 1, slash ? path : ".");
    } else if (request->options->own_folder) {
        (void)snprintf(request->own_folder, PATH_MAX, "%s", request->options->own_folder);
    }
    if (request->own_folder[0])
        request->folders[request->folder_count++] = request->own_folder;
    for (const char *const *each = request->options->folders; each && *each; each++) {
        if (request->folder_count == MOST_FOLDERS)
            return FAIL(CUBE_ERROR_LIMIT, "there are over %d folders", MOST_FOLDERS - 1);
        request->folders[request->folder_count++] = *each;
    }
    return CUBE_OK;
}

cube_status cube__make_request(compile_request *request, const char *source, const char *path,
                               const cube_compile_options *options,
                               const cube_device_info *device) {
    request->options = options = options ? options : &defaults;
    request->read = NULL;
    request->files = NULL;
    request->of_driver = false;
    request->own_folder[0] = '\0';
    request->folder_count = 0;
    if (!source && !path)
        return FAIL(CUBE_ERROR_INVALID, "the source is NULL");
    TRY(check_options(options));
    TRY(choose_target(request, device));
    TRY(take_source(request, source, path));

    digest *key = &request->key;
    *key = cube__digest_of(request->source, request->size);
    const char *const parts[] = {cube__headers_identity(), request->architecture, request->name,
                                 options->types, options->configs};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        cube__digest_text(key, parts[i]);
    for (const char *const *each = options->defines; each && *each; each++)
        cube__digest_text(key, *each);
    cube__digest_word(key, request->own_folder[0] != 0);
    for (size_t i = 0; i < request->folder_count; i++)
        cube__digest_text(key, request->folders[i]);
    return CUBE_OK;
}
