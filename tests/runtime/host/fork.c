/* A client in the child of a fork. */
#include <pthread.h>
#include <sched.h>

#include "hazards.h"

#define ON_THE_HOST() \
    SKIP_UNLESS(device.backend != CUBE_BACKEND_CUDA && !ON_OPENCL, "it is about the host")

typedef struct inheritance {
    cube_client *client;
    cube_tensor words;
    cube_loan *loan;
    const char *refusal;
} inheritance;

static inheritance bequeath(uint32_t threads) {
    inheritance made = {.client = open_with_threads(threads)};
    OK(cube_zeros(made.client, &made.words, CUBE_U32, cube_shape(2)));
    OK(cube_lend(made.client, &made.loan, made.words, NULL));
    return made;
}

static bool closes(void *context) {
    const inheritance *from = context;
    cube_loan_end(from->loan);
    return cube_close(from->client) == CUBE_OK;
}

static bool has_all_its_threads(void *context) {
    const inheritance *from = context;
    u32 words[2] = {0};
    return !cube_write(from->client, from->words, words, sizeof words) &&
           !cube_launch(from->client, roll_call, cube_grid(cube_xyz(3), cube_xyz(1)),
                        from->words) &&
           !cube_read(from->client, from->words, words, sizeof words) && words[0] == 3;
}

static bool works_for_two_generations(void *context) {
    return has_all_its_threads(context) && in_child(has_all_its_threads, context) == 0 &&
           closes(context);
}

TEST(a_child_uses_and_closes_its_parents_client) {
    ON_THE_HOST();
    inheritance from = bequeath(3);
    ck_assert(has_all_its_threads(&from));
    for (int asleep = 0; asleep < 2; asleep++) {
        ck_assert_int_eq(in_child(closes, &from), 0);
        ck_assert_int_eq(in_child(works_for_two_generations, &from), 0);
        usleep(20000);
    }
    ck_assert(has_all_its_threads(&from) && closes(&from));
}

static bool refuses(void *context) {
    const inheritance *from = context;
    cube_client *old = from->client;
    cube_tensor made;
    cube_module *module;
    cube_tune_result best;
#define REFUSES(call) ((call) == CUBE_ERROR_INVALID && strstr(cube_last_error(), from->refusal))
    cube_loan_end(from->loan);
    return REFUSES(cube_wait(old)) && REFUSES(cube_poll(old)) &&
           REFUSES(cube_validate(old, from->words)) && REFUSES(cube_free(old, from->words)) &&
           REFUSES(cube_zeros(old, &made, CUBE_U8, cube_shape(1))) &&
           REFUSES(cube_launch(old, roll_call, ONE_CUBE(1), from->words)) &&
           REFUSES(cube_tune(old, &best, NULL, roll_call, ONE_CUBE(1), from->words)) &&
           REFUSES(cube_module_load_bytes(old, &module, "", 0)) && REFUSES(cube_close(old));
}

static void *launch_and_stay(void *context) {
    const inheritance *from = context;
    CUBE_CHECK(cube_launch(from->client, stay_until_told, ONE_CUBE(1), from->words));
    return NULL;
}

TEST(a_child_refuses_a_client_that_another_thread_was_using) {
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CPU, "only the CPU waits for the host's word");
    inheritance from = bequeath(2);
    pthread_t thread;
    u32 *flags;
    OK(cube_data(from.client, from.words, (void **)&flags));
    ck_assert_int_eq(pthread_create(&thread, NULL, launch_and_stay, &from), 0);
    while (!__atomic_load_n(&flags[0], __ATOMIC_ACQUIRE))
        sched_yield();
    from.refusal = "before a fork, and another thread was in the middle of a call";
    const int status = in_child(refuses, &from);
    __atomic_store_n(&flags[1], 1, __ATOMIC_RELEASE);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert(status == 0 && closes(&from));
}

static bool cannot_open_a_gpu(void *context) {
    cube_client *fresh;
    (void)context;
    return cube_open(&fresh, device.device) == CUBE_ERROR_DEVICE &&
           strstr(cube_last_error(), "fork") && cube_open(&fresh, "cpu") == CUBE_OK;
}

TEST(a_child_refuses_its_parents_gpu) {
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CUDA || ON_OPENCL, "it is about a GPU");
    inheritance from = bequeath(0);
    from.refusal = "before a fork, and its device's driver";
    ck_assert_int_eq(in_child(refuses, &from), 0);
    ck_assert_int_eq(in_child(cannot_open_a_gpu, NULL), 0);
    OK(cube_launch(from.client, roll_call, ONE_CUBE(1), from.words));
    ck_assert(closes(&from));
}
