#ifndef CUBE_TESTS_HAZARDS_H
#define CUBE_TESTS_HAZARDS_H

#include <sys/wait.h>
#include <unistd.h>

#include "steps.h"

cube_extern(narrow_product);
cube_extern(plain_quotient);
cube_extern(roll_call);
cube_extern(stay_until_told);
cube_extern(deep_and_busy);

/* A client like the test's, with this many threads if it is the CPU's. */
static inline cube_client *open_with_threads(uint32_t threads) {
    cube_client *opened;
    OK(cube_open_with(&opened, &(cube_client_desc){.device = device.device, .threads = threads}));
    return opened;
}

/* The wait status of a child that exits with 0 if `run` gives true. One that hangs is killed. */
static inline int in_child(bool (*run)(void *context), void *context) {
    int status;
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGALRM, SIG_DFL);
        alarm(60);
        _exit(!run(context));
    }
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return status;
}

#endif
