/* Work that the host has not waited for races with the work of other clients. */
#include "planted.h"

enum { LENGTH = 64 };

/* Adds 1 to an element for each unit, from `first` on. */
cube_kernel(add_to_run, cube_out(i32, y, 1), cube_scalar(u32, first), cube_scalar(bool, atomic)) {
    if (atomic)
        cube_atomic_add(y, first + UNIT_POS, 1);
    else
        cube_store(y, first + UNIT_POS, cube_load(y, first + UNIT_POS) + 1); // fault
}

cube_kernel(look_at, cube_in(i32, x, 1)) {
    (void)cube_load(x, UNIT_POS);
}

/* A client, and its view of the memory that all share. */
typedef struct party {
    cube_client *client;
    cube_tensor y;
} party;

static party owner(void) {
    const party first = {client, zeros(CUBE_I32, cube_shape(LENGTH))};
    return first;
}

static party guest_of(party host) {
    party guest;
    void *memory;
    OK(cube_open(&guest.client, device.device));
    OK(cube_data(host.client, host.y, &memory));
    OK(cube_wrap(guest.client, &guest.y, CUBE_I32, cube_shape(LENGTH), NULL, memory));
    return guest;
}

static void add(party who, u32 first, u32 count) {
    OK(cube_launch(who.client, add_to_run, ONE_CUBE(count), who.y, first, false));
}

TEST(a_missing_cube_after_names_both_pieces_of_work) {
    ONLY_SIMULATED;
    const party a = owner();
    add(a, 8, 4);
    const party b = guest_of(a);
    add(b, 10, 1);
    FAILS(CUBE_ERROR_FAULT, cube_close(b.client), "kernel add_to_run", "a race on 'y' at offset 10",
          "no cube_after or wait orders it with kernel add_to_run, on another client");
    expect_blamed(CUBE_FAULT_UNORDERED);
}

TEST(copies_zeros_and_frees_are_work_too) {
    ONLY_SIMULATED;
    i32 host[LENGTH] = {0};
    const party a = owner(), b = guest_of(a);
    FAILS(CUBE_ERROR_FAULT, cube_read(b.client, b.y, host, sizeof host), "cube_read: a race",
          "cube_zeros");
    OK(cube_write(a.client, a.y, host, sizeof host));
    OK(cube_launch(b.client, look_at, ONE_CUBE(1), b.y));
    OK(cube_wait(a.client));
    FAILS(CUBE_ERROR_FAULT, cube_wait(b.client), "kernel look_at", "with cube_write");
    OK(cube_launch(b.client, look_at, ONE_CUBE(1), b.y));
    OK(cube_write(a.client, a.y, host, sizeof host));
    FAILS(CUBE_ERROR_FAULT, cube_wait(a.client), "cube_write: a race", "kernel look_at");
    OK(cube_free(a.client, a.y));
    FAILS(CUBE_ERROR_FAULT, cube_close(b.client), "kernel look_at: a race", "freeing");
}

enum { AFTER, EVENT, WAIT, POLL, EVENT_WAIT, THROUGH_A_THIRD, WAIT_FOR_A_THIRD, STREAM, ORDERS };

static void put_in_order(int how, cube_client *later, cube_client *third, cube_event *event) {
    OK(cube_event_record(client, event));
    if (how == THROUGH_A_THIRD || how == WAIT_FOR_A_THIRD)
        OK(cube_after(third, client));
    OK(how == AFTER              ? cube_after(later, client)
       : how == EVENT            ? cube_after_event(later, client, event)
       : how == WAIT             ? cube_wait(client)
       : how == POLL             ? cube_poll(client)
       : how == EVENT_WAIT       ? cube_event_wait(client, event)
       : how == THROUGH_A_THIRD  ? cube_after(later, third)
       : how == WAIT_FOR_A_THIRD ? cube_wait(third)
                                 : cube_after_stream(later, cube_stream(client)));
}

TEST(each_order_covers_the_work_so_far_and_no_more) {
    ONLY_SIMULATED;
    cube_event *event;
    OK(cube_event_create(client, &event));
    for (int how = 0; how < ORDERS; how++) {
        const party a = owner(), b = guest_of(a), third = guest_of(a);
        add(a, 0, 2);
        put_in_order(how, b.client, third.client, event);
        add(a, 2, 2);
        add(b, 0, 2);
        OK(cube_wait(b.client));
        add(b, 3, 1);
        ck_assert_int_eq(cube_close(b.client), how == STREAM ? CUBE_OK : CUBE_ERROR_FAULT);
        OK(cube_close(third.client));
    }
}

TEST(clients_may_share_what_does_not_race) {
    const party a = owner(), b = guest_of(a);
    OK(cube_wait(a.client));
    for (int i = 0; i < 2; i++) {
        const party who = i ? b : a;
        OK(cube_launch(who.client, look_at, ONE_CUBE(8), who.y));
        OK(cube_launch(who.client, add_to_run, ONE_CUBE(2), who.y, 8, true));
        add(who, 10 + (u32)i, 1);
    }
    OK(cube_close(b.client));
    EXPECT(cube_slice(a.y, 0, 7, 13), 0, 2, 2, 1, 1, 0);
}

cube_kernel(add_under_lock, cube_out(i32, y, 1)) {
    while (cube_atomic_exchange_explicit(y, 0, 1, CUBE_ACQUIRE))
        continue;
    cube_store(y, 1, cube_load(y, 1) + 1);
    cube_atomic_store_release(y, 0, 0);
}

TEST(kernels_of_two_clients_may_share_a_lock) {
    const party a = owner(), b = guest_of(a);
    OK(cube_wait(a.client));
    OK(cube_launch(a.client, add_under_lock, ONE_CUBE(1), a.y));
    OK(cube_launch(b.client, add_under_lock, ONE_CUBE(1), b.y));
    OK(cube_close(b.client));
    EXPECT(cube_slice(a.y, 0, 0, 2), 0, 2);
}

static i32 *pinned_count(size_t count) {
    i32 *host;
    OK(cube_pinned_alloc(client, (void **)&host, count * sizeof *host));
    for (size_t i = 0; i < count; i++)
        host[i] = (i32)i;
    return host;
}

TEST(pinned_memory_that_changes_during_its_copy_is_a_race) {
    ONLY_SIMULATED;
    const cube_tensor y = zeros(CUBE_I32, cube_shape(600));
    i32 *host = pinned_count(600);
    cube_graph *graph;
    OK(cube_graph_begin(client));
    OK(cube_write_async(client, y, host, 2400));
    OK(cube_graph_end(client, &graph));
    OK(cube_graph_replay(client, graph));
    host[599]++;
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "cube_write_async", "byte 2396 of its 2400");
    for (int round = 0; round < 2; round++) {
        host[0] = round;
        OK(cube_write_async(client, y, host, 2400));
    }
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "a race on pinned memory", "byte 0");
    OK(cube_read_async(client, y, host, 2400));
    ck_assert_int_eq(host[7], -1);
    host[8] = 0;
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "cube_read_async", "byte 32");
    ck_assert_int_eq(host[7], 7);
}

TEST(two_halves_of_pinned_memory_take_turns) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(3));
    i32 *host = pinned_count(6);
    cube_event *done[2];
    for (int round = 0; round < 6; round++) {
        i32 *half = host + 3 * (round % 2);
        OK(round < 2 ? cube_event_create(client, &done[round])
                     : cube_event_wait(client, done[round % 2]));
        ck_assert_int_eq(half[0], round < 2 ? 3 * round : round - 1);
        half[0] = round;
        OK(cube_write_async(client, y, half, 3 * sizeof *host));
        OK(cube_launch(client, add_to_run, ONE_CUBE(3), y, 0, false));
        OK(cube_read_async(client, y, half, 3 * sizeof *host));
        OK(cube_event_record(client, done[round % 2]));
    }
}

TEST(queued_work_sees_what_a_copy_brought_to_pinned_memory) {
    const cube_tensor x = TENSOR(CUBE_I32, 5, 6), y = zeros(CUBE_I32, cube_shape(2));
    i32 *host = pinned_count(2);
    cube_tensor wrapped;
    OK(cube_wrap(client, &wrapped, CUBE_I32, cube_shape(2), NULL, host));
    OK(cube_read_async(client, x, host, 2 * sizeof *host));
    OK(cube_launch(client, add_to_run, ONE_CUBE(2), wrapped, 0, false));
    OK(cube_write_async(client, y, host, 2 * sizeof *host));
    OK(cube_launch(client, add_to_run, ONE_CUBE(2), wrapped, 0, false));
    EXPECT(y, 6, 7);
    ck_assert_int_eq(host[1], 8);
}
