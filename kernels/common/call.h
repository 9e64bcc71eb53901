/* What surrounds each public call: its name in errors and in profiles, and the path that it took.
 */
#ifndef CUBE_KERNELS_COMMON_CALL_H
#define CUBE_KERNELS_COMMON_CALL_H

#include <cube/kernels.h>

typedef struct library_call {
    const char *function;
    const char *outer_name; /* that launches had before */
} library_call;

/* `function` is the caller's __func__. Launches take that name, unless they have one already. */
library_call cube_library_begin(const char *function);

/* Gives the status back. An error's sentence now starts with the function's name. */
cube_status cube_library_end(library_call call, cube_status status);

void cube_library_note_path(const char *name);

#endif
