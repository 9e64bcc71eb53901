/* A client from a thread that did not open it. */
#include <pthread.h>

#include "steps.h"

/* cudaStreamPerThread, without CUDA's header. */
#define PER_THREAD ((void *)2) // NOLINT(performance-no-int-to-ptr)

cube_extern(first_in_a_box);

typedef struct call {
    cube_status (*run)(struct call *self);
    cube_client *on;
    cube_tensor x, y;
    cube_loan *loan;
    i32 value;
    char trouble[512];
} call;

static void *make_call(void *argument) {
    call *self = argument;
    if (self->run(self) != CUBE_OK)
        (void)snprintf(self->trouble, sizeof self->trouble, "error: %s", cube_last_error());
    return NULL;
}

static void in_new_thread(call *self, cube_status (*run)(call *)) {
    pthread_t thread;
    self->run = run;
    ck_assert(!pthread_create(&thread, NULL, make_call, self) && !pthread_join(thread, NULL));
    ck_assert_str_eq(self->trouble, "");
}

static cube_status copy_in_bulk(call *self) {
    return cube_launch(self->on, first_in_a_box, ONE_CUBE(1), self->x, self->y);
}

TEST(a_launch_with_a_box_may_be_a_threads_first_call) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90, "it has no bulk copies");
    call self = {.on = client, .x = counting(CUBE_I32, cube_shape(8, 8), 5)};
    for (int round = 0; round < 2; round++) {
        self.y = zeros(CUBE_I32, cube_shape(1));
        in_new_thread(&self, copy_in_bulk);
        EXPECT(self.y, 5);
    }
}

static cube_client *open_per_thread(void) {
    cube_client *opened;
    OK(cube_open_with(&opened, &(cube_client_desc){.device = device.device, .stream = PER_THREAD}));
    return opened;
}

static cube_status read_first(call *self) {
    return cube_read(self->on, cube_index(self->y, 0, 0), &self->value, sizeof self->value);
}

static cube_status poll_once(call *self) {
    self->value = (i32)cube_poll(self->on);
    return CUBE_OK;
}

static cube_status replay_late(call *self) {
    cube_graph *graph;
    CUBE_TRY(cube_graph_begin(self->on));
    CUBE_TRY(SET_LATE(self->on, self->y));
    CUBE_TRY(cube_graph_end(self->on, &graph));
    return cube_graph_replay(self->on, graph);
}

TEST(a_client_on_the_per_thread_stream_keeps_its_order_across_threads) {
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CUDA, "it has no streams");
    call self = {.on = open_per_thread()};
    OK(cube_zeros(self.on, &self.y, CUBE_I32, cube_shape(2)));
    OK(SET_LATE(self.on, self.y));
    in_new_thread(&self, poll_once);
    ck_assert(self.value == CUBE_PENDING || cube_poll(self.on) == CUBE_OK);
    in_new_thread(&self, read_first);
    ck_assert_int_eq(self.value, 1);
    OK(cube_zeros(self.on, &self.y, CUBE_I32, cube_shape(2)));
    in_new_thread(&self, replay_late);
    OK(read_first(&self));
    ck_assert_int_eq(self.value, 1);
    OK(cube_close(self.on));
}

static cube_status end_loan(call *self) {
    cube_loan_end(self->loan);
    return CUBE_OK;
}

TEST(a_loan_to_the_per_thread_stream_may_end_in_another_thread) {
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CUDA, "it has no streams");
    cube_client *borrower = open_per_thread();
    call self = {.y = zeros(CUBE_I32, cube_shape(2))};
    void *memory;
    OK(cube_data(client, self.y, &memory));
    OK(cube_wrap(borrower, &self.x, CUBE_I32, cube_shape(2), NULL, memory));
    OK(cube_lend(client, &self.loan, self.y, PER_THREAD));
    OK(SET_LATE(borrower, self.x));
    in_new_thread(&self, end_loan);
    EXPECT(cube_index(self.y, 0, 0), 1);
    OK(cube_close(borrower));
}
