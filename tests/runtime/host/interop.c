/* Adopted memory, loans, other streams and read-only views. */
#include "steps.h"

static void count_release(void *releases) {
    ++*(int *)releases;
}

static void *address_of(cube_client *owner, cube_tensor tensor) {
    void *address;
    OK(cube_data(owner, tensor, &address));
    return address;
}

TEST(adopted_memory_is_released_once_after_its_work) {
    void *memory = address_of(client, zeros(CUBE_I32, cube_shape(2)));
    cube_client *other;
    cube_tensor first, second;
    int releases = 0;
    OK(cube_wait(client));
    OK(cube_open(&other, device.device));
    FAILS(CUBE_ERROR_INVALID,
          cube_adopt(other, &first, CUBE_I32, cube_shape(2), NULL, NULL, count_release, &releases),
          "NULL");
    OK(cube_adopt(other, &first, CUBE_I32, cube_shape(2), NULL, memory, count_release, &releases));
    OK(cube_adopt(other, &second, CUBE_I32, cube_shape(2), NULL, memory, count_release, &releases));
    OK(SET_LATE(other, first));
    OK(cube_free(other, first));
    const int early = releases;
    ck_assert(cube_poll(other) == CUBE_OK || early == 0);
    OK(cube_wait(other));
    ck_assert_int_eq(releases, 1);
    OK(cube_close(other));
    ck_assert_int_eq(releases, 2);
}

TEST(a_loan_outlives_its_tensor_and_its_client) {
    cube_client *lender;
    cube_loan *first, *second;
    cube_tensor lent, seen, later;
    OK(cube_open(&lender, device.device));
    OK(cube_zeros(lender, &lent, CUBE_I32, cube_shape(2)));
    OK(SET_LATE(lender, lent));
    OK(cube_lend(lender, &first, lent, cube_stream(client)));
    OK(cube_lend(lender, &second, cube_slice(lent, 0, 0, 1), cube_stream(client)));
    if (ON_OPENCL)
        OK(cube_after(client, lender));
    OK(cube_wrap(client, &seen, CUBE_I32, cube_shape(1), NULL, address_of(lender, lent)));
    EXPECT(seen, 1);
    OK(cube_free(lender, lent));
    cube_loan_end(first);
    ck_assert_uint_eq(usage_of(lender).bytes, 8);
    OK(cube_zeros(lender, &later, CUBE_I32, cube_shape(2)));
    OK(cube_close(lender));
    EXPECT(seen, 1);
    cube_loan_end(second);
}

TEST(a_loan_may_end_during_a_capture) {
    const cube_tensor lent = TENSOR(CUBE_I32, 1);
    cube_graph *graph;
    cube_loan *loan;
    OK(cube_lend(client, &loan, lent, NULL));
    OK(cube_free(client, lent));
    OK(cube_graph_begin(client));
    cube_loan_end(loan);
    OK(cube_graph_end(client, &graph));
    OK(cube_graph_replay(client, graph));
    OK(cube_graph_free(client, graph));
    ck_assert_uint_eq(usage_of(client).bytes, 0);
}

TEST(a_client_waits_for_another_stream) {
    SKIP_UNLESS(!ON_OPENCL, "it has no CUDA stream; cube_after orders its clients");
    const cube_tensor y = zeros(CUBE_I32, cube_shape(2));
    cube_client *other;
    cube_tensor same;
    OK(cube_open(&other, device.device));
    OK(cube_wrap(other, &same, CUBE_I32, cube_shape(2), NULL, address_of(client, y)));
    OK(cube_before_stream(client, cube_stream(other)));
    OK(SET_LATE(other, same));
    OK(cube_after_stream(client, cube_stream(other)));
    EXPECT(cube_slice(y, 0, 0, 1), 1);
    OK(cube_close(other));
}

TEST(a_read_only_view_is_never_written) {
    const cube_tensor x = cube_read_only(TENSOR(CUBE_I32, 1, 2)), y = TENSOR(CUBE_I32, 5, 5);
    OK(ADD(client, y, x));
    FAILS(CUBE_ERROR_INVALID, ADD(client, cube_reshape(x, cube_shape(1, 2)), y), "'y'",
          "read-only");
    FAILS(CUBE_ERROR_INVALID, cube_write(client, cube_index(x, 0, 0), &(i32){9}, 4), "read-only");
    EXPECT(x, 1, 2);
    EXPECT(y, 6, 7);
}
