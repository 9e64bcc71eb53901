/* The command line of cube export. */
#include <string.h>

#include "export.h"

static cube_status add_value(repeated *option, const char *value) {
    if (option->count == MOST_REPEATS)
        return FAIL(CUBE_ERROR_LIMIT, "an option has at most %d values", MOST_REPEATS);
    option->values[option->count++] = value;
    return CUBE_OK;
}

static cube_status set_once(const char **setting, const char *name, const char *value) {
    if (*setting)
        return FAIL(CUBE_ERROR_INVALID, "%s is given twice: '%s' and '%s'", name, *setting, value);
    *setting = value;
    return CUBE_OK;
}

/* "(64, 128)" becomes "64,128". */
static char *tidy_config(char *row) {
    char *to = row;
    for (const char *from = row; *from; from++)
        if (!strchr("( )", *from))
            *to++ = *from;
    *to = '\0';
    return row;
}

static cube_status take_option(export_request *request, const char *name, char *value) {
    if (strcmp(name, "-o") == 0)
        return set_once(&request->output, name, value);
    if (strcmp(name, "--depfile") == 0 && request->embeds)
        return set_once(&request->depfile, name, value);
    if (strcmp(name, "--arch") == 0)
        return set_once(&request->architecture, name, value);
    repeated *option = strcmp(name, "--kernel") == 0    ? &request->kernels
                       : strcmp(name, "--types") == 0   ? &request->types
                       : strcmp(name, "--config") == 0  ? &request->configs
                       : strcmp(name, "--promise") == 0 ? &request->promises
                       : strcmp(name, "-I") == 0        ? &request->folders
                       : strcmp(name, "-D") == 0        ? &request->macros
                                                        : NULL;
    if (!option)
        return FAIL(CUBE_ERROR_INVALID, "there is no option %s; see cube --help", name);
    if (option != &request->kernels && option != &request->types)
        return add_value(option, option == &request->configs ? tidy_config(value) : value);
    for (const char *item; (item = strtok_r(NULL, ", ", &value));)
        TRY(add_value(option, item));
    return CUBE_OK;
}

static cube_status check_embedding(export_request *request) {
    const char *list = request->architecture =
        request->architecture ? request->architecture : "spirv";
    if (!request->source || !request->output)
        return FAIL(CUBE_ERROR_INVALID, "it needs %s, as in: cube embed k.cu -o k.opencl.c",
                    request->source ? "-o" : "a source file");
    if (strcmp(list, "spirv") != 0 && strcmp(list, "ptx") != 0 && strcmp(list, "spirv,ptx") != 0 &&
        strcmp(list, "ptx,spirv") != 0)
        return FAIL(CUBE_ERROR_INVALID, "--arch is '%s'; use spirv, ptx, or spirv,ptx", list);
    if (request->kernels.count + request->promises.count)
        return FAIL(CUBE_ERROR_INVALID, "--kernel and --promise are for a cubin");
    return CUBE_OK;
}

/* A value follows its option, or is joined to it: -Idir, --arch=sm_90. */
cube_status read_request(export_request *request, int count, char **arguments) {
    for (int i = 0; i < count; i++) {
        char *word = arguments[i], name[32];
        if (word[0] != '-' || !word[1]) {
            TRY(set_once(&request->source, "the source", word));
            continue;
        }
        const size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
        char *value = word[length]    ? word + length + (word[1] == '-')
                      : i + 1 < count ? arguments[++i]
                                      : word + length;
        (void)snprintf(name, sizeof name, "%.*s", (int)length, word);
        const bool has_value = value[strspn(value, ", ")];
        TRY(take_option(request, name, value));
        if (!has_value)
            return FAIL(CUBE_ERROR_INVALID, "%s needs a value", name);
    }
    if (request->embeds)
        return check_embedding(request);
    if (!request->source || !request->output || !request->architecture)
        return FAIL(CUBE_ERROR_INVALID,
                    "it needs %s, as in: cube export k.cu --arch sm_90 -o k.cubin",
                    !request->source   ? "a source file"
                    : !request->output ? "-o"
                                       : "--arch");
    const bool is_compiled =
        !strcmp(request->architecture, "cpu") || !strcmp(request->architecture, "sim") ||
        !strcmp(request->architecture, "spirv") || !strcmp(request->architecture, "ptx");
    if (is_compiled && request->kernels.count + request->promises.count)
        return FAIL(CUBE_ERROR_INVALID, "--kernel and --promise are for a GPU's module");
    if (!is_compiled && strncmp(request->architecture, "sm_", strlen("sm_")) != 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "--arch is '%s', but a cubin is for one such as sm_90, and other modules for "
                    "cpu, sim, spirv or ptx",
                    request->architecture);
    return request->promises.count ? CUBE_OK : add_value(&request->promises, "none");
}
