/* A plain integer division that traps, and the program's own use of SIGFPE. */
#include <signal.h>
#include <sys/resource.h>

#include "hazards.h"

enum { HANDLED = 7 };

#if defined __x86_64__ && !defined __SANITIZE_ADDRESS__
#define WHERE_IT_TRAPS() \
    SKIP_UNLESS(device.backend != CUBE_BACKEND_CUDA && !ON_OPENCL, "a GPU does not trap")
#else
#define WHERE_IT_TRAPS() SKIP_UNLESS(false, "it does not trap, or a sanitizer has the signal")
#endif

static cube_status divide(cube_client *on, bool meet, i32 dividend, i32 divisor, size_t at) {
    enum { COUNT = 256, UNITS = 8 };
    i32 dividends[COUNT], divisors[COUNT];
    cube_tensor x, y;
    for (size_t i = 0; i < COUNT; i++) {
        dividends[i] = dividend;
        divisors[i] = i == at ? divisor : 1;
    }
    CUBE_TRY(cube_upload(on, &x, CUBE_I32, cube_shape(COUNT), divisors));
    CUBE_TRY(cube_upload(on, &y, CUBE_I32, cube_shape(COUNT), dividends));
    CUBE_TRY(cube_launch(on, plain_quotient, cube_grid(cube_xyz(COUNT / UNITS), cube_xyz(UNITS)),
                         meet, x, y));
    return cube_wait(on);
}

TEST(a_division_that_traps_is_a_fault_and_the_client_goes_on) {
    WHERE_IT_TRAPS();
    cube_client *own = open_with_threads(3);
    for (size_t at = 0; at < 256; at += 17) {
        FAILS(CUBE_ERROR_FAULT, divide(own, at % 2, 5, 0, at),
              "kernel plain_quotient: ", "an integer / or % divides by zero");
        ck_assert_int_eq(cube_last_fault()->kind, CUBE_FAULT_DIVISION);
        ck_assert_uint_eq(cube_last_fault()->at.cube[0], at / 8);
        FAILS(CUBE_ERROR_FAULT, divide(own, at % 2, INT32_MIN, -1, at), "least integer by -1");
        OK(divide(own, at % 2, 5, 2, at));
    }
    OK(cube_close(own));
}

static void leave(int which) {
    (void)which;
    _exit(HANDLED);
}

static bool divides_with_own_handler(void *context) {
    (void)context;
    (void)signal(SIGFPE, leave);
    return divide(open_with_threads(2), false, 5, 0, 3) == CUBE_OK;
}

static bool traps_outside_a_kernel(void *sent) {
    volatile int seven = 7, zero = 0;
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    return sent ? raise(SIGFPE) : seven / zero;
}

TEST(the_program_keeps_its_own_sigfpe) {
    WHERE_IT_TRAPS();
    const int handled = in_child(divides_with_own_handler, NULL);
    ck_assert(WIFEXITED(handled) && WEXITSTATUS(handled) == HANDLED);
    for (int sent = 0; sent < 2; sent++) {
        const int status = in_child(traps_outside_a_kernel, sent ? &sent : NULL);
        ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGFPE);
    }
}
