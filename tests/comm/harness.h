/* The tests of cube-comm. Every rank runs each one, on a fresh client and checked communicator. */
#ifndef COMM_HARNESS_H
#define COMM_HARNESS_H

#include <check.h>
#include <cube/comm.h>
#include <cube/cube.h>
#include <string.h>

extern cube_client *client;
extern cube_comm *comm;
extern int rank;
extern size_t size;

/* What a test needs, or else it is skipped. A slow one runs only with $SLOW, and then alone. */
enum { ANYWHERE = 0, PEERS = 1, HOST = 2, GPU = 4, SLOW = 8, STAND_IN = 16 };
void add_test(const char *name, void (*run)(void), int needs);

#define TEST(name, needs) \
    static void name(void); \
    __attribute__((constructor)) static void add_##name(void) { \
        add_test(#name, name, needs); \
    } \
    static void name(void)

#define OK(...) ck_assert_msg((__VA_ARGS__) == CUBE_OK, "%s", cube_last_error())
#define FAILS(status, call, words) \
    ck_assert_msg((call) == (status) && strstr(cube_last_error(), words), \
                  "wanted %s with \"%s\"; the last error is \"%s\"", #status, words, \
                  cube_last_error())
#define REFUSED(call, words) FAILS(CUBE_ERROR_INVALID, call, words)

/* While `on`, cube-comm takes the CPU's client for one of cuda:1, and reaches stand_in.c for NCCL.
 */
typedef struct stand_in_state {
    bool on;
    bool missing;           /* the library does not load */
    bool failing;           /* its collectives fail */
    _Atomic bool link_down; /* it has an asynchronous error */
    int device;             /* the thread's current one */
    _Atomic int open;       /* communicators */
} stand_in_state;
extern stand_in_state stand_in;

cube_tensor zeros(cube_dtype dtype, cube_shape shape);

#endif
