/* The table of backends, and the names of devices. */
#include <string.h>

#include "backend.h"

extern const backend cube__cpu_backend;
extern const backend cube__cuda_backend;
extern const backend cube__opencl_backend;
extern const backend cube__sim_backend;

const backend_row cube__backends[] = {
    {"cpu", .backend = &cube__cpu_backend},
    {"cuda", .backend = &cube__cuda_backend, .numbered = true, .takes_stream = true},
    {"opencl", .backend = &cube__opencl_backend, .numbered = true},
    {"sim", .backend = &cube__sim_backend, .hidden = true},
    {0},
};

text cube__device_names(void) {
    text names = {""};
    for (const backend_row *row = cube__backends; row->name; row++) {
        const char *before_last_form = row[1].name ? ", " : " or ";
        if (row != cube__backends)
            cube__append(&names, "%s", row->numbered ? ", " : before_last_form);
        cube__append(&names, "%s", row->name);
        if (row->numbered)
            cube__append(&names, "%s%s:N", before_last_form, row->name);
    }
    return names;
}

static bool read_ordinal(const char *digits, int *ordinal) {
    const size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 9 || digits[count] != '\0')
        return false;
    *ordinal = (int)strtol(digits, NULL, 10);
    return true;
}

cube_status cube__parse_device(const char *device, const backend_row **found, int *ordinal) {
    *ordinal = 0;
    for (const backend_row *row = cube__backends; row->name; row++) {
        if (strncmp(device, row->name, strlen(row->name)) != 0)
            continue;
        const char *rest = device + strlen(row->name);
        *found = row;
        if (!*rest || (row->numbered && *rest == ':' && read_ordinal(rest + 1, ordinal)))
            return CUBE_OK;
    }
    return FAIL(CUBE_ERROR_NO_DEVICE, "there is no device \"%.100s\"; use %s", device,
                cube__device_names().chars);
}
