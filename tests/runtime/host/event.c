/* Events, pinned copies and the figures on memory. */
#include "steps.h"

TEST(events_keep_their_order_in_time) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(2));
    cube_event *start, *end;
    double seconds, backwards;
    OK(cube_event_create(client, &start));
    OK(cube_event_create(client, &end));
    FAILS(CUBE_ERROR_INVALID, cube_event_wait(client, start), "never recorded");
    OK(cube_event_record(client, start));
    FAILS(CUBE_ERROR_INVALID, cube_event_seconds(client, &seconds, start, end), "'end'", "never");
    FAILS(CUBE_ERROR_INVALID, cube_event_seconds(client, &seconds, end, start), "'start'", "never");
    OK(SET_LATE(client, y));
    OK(cube_event_record(client, end));
    OK(cube_event_seconds(client, &seconds, start, end));
    OK(cube_event_seconds(client, &backwards, end, start));
    ck_assert(seconds > 0 && backwards < 0);
    OK(cube_event_poll(client, end));
    OK(cube_event_free(client, end));
    FAILS(CUBE_ERROR_INVALID, cube_event_record(client, end), "was freed");
}

TEST(a_client_waits_for_the_event_of_another) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(2));
    cube_client *other;
    cube_event *done;
    cube_tensor same;
    void *address;
    i32 seen = 0;
    OK(cube_open(&other, device.device));
    OK(cube_event_create(client, &done));
    OK(cube_data(client, y, &address));
    OK(cube_wrap(other, &same, CUBE_I32, cube_shape(1), NULL, address));
    OK(SET_LATE(client, y));
    OK(cube_event_record(client, done));
    FAILS(CUBE_ERROR_INVALID, cube_event_wait(other, done), "another client");
    OK(cube_after_event(other, client, done));
    OK(cube_read(other, same, &seen, sizeof seen));
    OK(cube_close(other));
    ck_assert_int_eq(seen, 1);
}

TEST(pinned_copies_take_their_place_in_the_queue) {
    const cube_tensor matrix = counting(CUBE_I32, cube_shape(2, 3), 0);
    const cube_tensor right = cube_slice(matrix, 1, 1, 3);
    i32 *host, plain[6];
    OK(cube_pinned_alloc(client, (void **)&host, 8 * sizeof *host));
    memcpy(host + 4, (i32[]){10, 20, 30, 40}, 4 * sizeof *host);
    OK(cube_read_async(client, right, host, 4 * sizeof *host));
    OK(cube_write_async(client, right, host + 4, 4 * sizeof *host));
    EXPECT(matrix, 0, 10, 20, 3, 30, 40);
    ck_assert_mem_eq(host, ((i32[]){1, 2, 4, 5}), 4 * sizeof *host);
    FAILS(CUBE_ERROR_INVALID, cube_read_async(client, matrix, plain, sizeof plain),
          "cube_pinned_alloc");
    FAILS(CUBE_ERROR_INVALID, cube_read_async(client, matrix, host + 3, sizeof plain),
          "not all from");
    FAILS(CUBE_ERROR_INVALID,
          cube_read_async(client, cube_transpose(matrix, 0, 1), host, sizeof plain), "transposed");
    FAILS(CUBE_ERROR_INVALID, cube_pinned_free(client, host + 1), "is not from");
    ck_assert_uint_eq(usage_of(client).pinned_bytes, 32);
    OK(cube_pinned_free(client, host));
    ck_assert_uint_eq(usage_of(client).pinned_bytes, 0);
}

TEST(the_figures_follow_tensors) {
    const size_t large = 64 << 20;
    cube_tensor big;
    OK(cube_empty(client, &big, CUBE_U8, cube_shape(large)));
    const cube_tensor small = zeros(CUBE_F32, cube_shape(5));
    OK(cube_free(client, big));
    OK(cube_wait(client));
    const cube_memory_stats stats = usage_of(client);
    ck_assert(stats.bytes == 20 && stats.peak_bytes == large + 20);
    ck_assert(stats.tensors == 1 && stats.allocations == 2);
    ck_assert(stats.pooled_bytes >= large || device.backend == CUBE_BACKEND_SIM);
    OK(cube_free(client, small));
    OK(cube_memory_trim(client));
    ck_assert_uint_eq(usage_of(client).pooled_bytes, 0);
}
