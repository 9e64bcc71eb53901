#include "call.h"

#include <string.h>

static const char no_path[] = "none";
static _Thread_local const char *last_path = no_path;

const char *cube_last_path(void) {
    return last_path;
}

void cube_library_note_path(const char *name) {
    last_path = name;
}

library_call cube_library_begin(const char *function) {
    const library_call call = {function, cube_name_launches(function + strlen("cube_"))};
    if (call.outer_name)
        (void)cube_name_launches(call.outer_name);
    last_path = "empty";
    return call;
}

cube_status cube_library_end(library_call call, cube_status status) {
    (void)cube_name_launches(call.outer_name);
    if (status == CUBE_OK)
        return CUBE_OK;
    last_path = no_path;
    return cube_fail(status, "%s: %s", call.function, cube_last_error());
}
