/* What the collectives compute. */
#include <fenv.h>
#include <limits.h>

#include "harness.h"

enum { PART = 131, MOST_RANKS = 8 };

// clang-format off
#define EACH_NUMBER(X) \
    X(i8) X(i16) X(i32) X(i64) X(u8) X(u16) X(u32) X(u64) X(f16) X(bf16) X(f32) X(f64)
// clang-format on

/* Floats are small enough to stay exact. Integers fill their type, so sums and products wrap. */
static i64 input(cube_dtype dtype, size_t from, size_t i) {
    const u64 bits = (i * MOST_RANKS + from + 1) * 0x9E3779B97F4A7C15U;
    if (dtype >= CUBE_F16)
        return (i64)(1U << (bits >> 60) % 2) * (bits >> 59 & 1 ? -1 : 1);
    const unsigned spare = 64 - 8 * (unsigned)cube_dtype_size(dtype);
    return dtype <= CUBE_I64 ? (i64)bits >> spare : (i64)(bits >> spare);
}

static i64 combined(cube_dtype dtype, cube_op op, size_t i) {
    i64 all = input(dtype, 0, i);
    for (size_t from = 1; from < size; from++) {
        const i64 next = input(dtype, from, i);
        const bool less = dtype == CUBE_U64 ? (u64)next < (u64)all : next < all;
        all = op == CUBE_SUM             ? (i64)((u64)all + (u64)next)
              : op == CUBE_PROD          ? (i64)((u64)all * (u64)next)
              : less == (op == CUBE_MIN) ? next
                                         : all;
    }
    return all;
}

static void put(void *host, cube_dtype dtype, size_t i, i64 value) {
#define PUT(T) \
    if (dtype == cube_dtype_of(T)) \
        ((T *)host)[i] = cube_cast(T, value);
    EACH_NUMBER(PUT)
}

static void *host_for(cube_tensor tensor, size_t *bytes) {
    *bytes = cube_elements(tensor) * cube_dtype_size(tensor.dtype);
    void *host = malloc(*bytes + 1);
    ck_assert_ptr_nonnull(host);
    return host;
}

static cube_tensor filled(cube_tensor tensor) {
    size_t bytes;
    void *host = host_for(tensor, &bytes);
    for (size_t i = 0, count = cube_elements(tensor); i < count; i++)
        put(host, tensor.dtype, i, input(tensor.dtype, (size_t)rank, i));
    OK(cube_write(client, tensor, host, bytes));
    free(host);
    return tensor;
}

/* The tensor holds the input of one rank; or with ALL, the ranks' combined from element `first`. */
#define ALL SIZE_MAX
static void expect(cube_tensor tensor, size_t from, cube_op op, size_t first) {
    size_t bytes;
    void *got = host_for(tensor, &bytes), *want = host_for(tensor, &bytes);
    for (size_t i = 0, count = cube_elements(tensor); i < count; i++)
        put(want, tensor.dtype, i,
            from == ALL ? combined(tensor.dtype, op, first + i) : input(tensor.dtype, from, i));
    OK(cube_read(client, tensor, got, bytes));
    ck_assert_msg(memcmp(got, want, bytes) == 0, "wrong %s with op %d",
                  cube_dtype_name(tensor.dtype), (int)op);
    free(got);
    free(want);
}

static void reduce(cube_dtype dtype, cube_op op, size_t count, bool in_place) {
    const cube_tensor whole = filled(zeros(dtype, cube_shape(size, count)));
    const cube_tensor part =
        in_place ? cube_index(whole, 0, (size_t)rank) : zeros(dtype, cube_shape(count));
    OK(cube_comm_reduce_scatter(comm, part, whole, op));
    expect(part, ALL, op, (size_t)rank * count);

    const cube_tensor x = filled(cube_index(whole, 0, 0));
    OK(cube_comm_all_reduce(comm, in_place ? x : part, x, op));
    expect(in_place ? x : part, ALL, op, 0);
    if (!in_place)
        expect(x, (size_t)rank, op, 0);
}

static void move(cube_dtype dtype, size_t count, bool in_place) {
    const cube_tensor whole = zeros(dtype, cube_shape(size, count));
    const cube_tensor x =
        filled(in_place ? cube_index(whole, 0, (size_t)rank) : zeros(dtype, cube_shape(count)));
    OK(cube_comm_all_gather(comm, whole, x));
    for (size_t from = 0; from < size; from++)
        expect(cube_index(whole, 0, from), from, CUBE_SUM, 0);

    const int root = (int)(((size_t)dtype + count) % size);
    const cube_tensor out = in_place ? x : zeros(dtype, cube_shape(count));
    OK(cube_comm_broadcast(comm, out, rank == root ? x : CUBE_NONE, root));
    expect(out, (size_t)root, CUBE_SUM, 0);
}

/* Ranks need not agree on working in place. */
static bool is_in_place(int way) {
    return way == 2 ? rank == 0 : way == 1;
}

TEST(reductions_of_every_number, ANYWHERE) {
    for (int dtype = CUBE_I8; dtype <= CUBE_F64; dtype++)
        for (int op = CUBE_SUM; op <= CUBE_MAX; op++)
            for (int way = 0; way < 3; way++)
                reduce((cube_dtype)dtype, (cube_op)op, PART, is_in_place(way));
}

TEST(gathers_and_broadcasts_of_every_number, ANYWHERE) {
    for (int dtype = CUBE_I8; dtype <= CUBE_F64; dtype++)
        for (int way = 0; way < 3; way++)
            move((cube_dtype)dtype, PART + (size_t)way, is_in_place(way));
}

/* Each fits in f16, and the sum of two does not. */
static i64 heavy(size_t from, size_t i) {
    return (i64)(4096 * (8 + (i + 3 * from) % 7));
}

static f64 got_at(const void *host, cube_dtype dtype, size_t i) {
#define GET(T) \
    if (dtype == cube_dtype_of(T)) \
        return cube_cast(f64, ((const T *)host)[i]);
    EACH_NUMBER(GET)
    return NAN;
}

static void expect_mean(cube_tensor tensor, size_t first) {
    const f64 tolerance = cube_dtype_size(tensor.dtype) == 2 ? 0x1p-6 : 0x1p-20;
    size_t bytes, wrong = 0;
    void *got = host_for(tensor, &bytes);
    OK(cube_read(client, tensor, got, bytes));
    for (size_t i = 0, count = cube_elements(tensor); i < count; i++) {
        f64 want = 0;
        for (size_t from = 0; from < size; from++)
            want += (f64)heavy(from, first + i) / (f64)size;
        wrong += !(fabs(got_at(got, tensor.dtype, i) - want) <= tolerance * want);
    }
    ck_assert_msg(wrong == 0, "%zu wrong means of %s", wrong, cube_dtype_name(tensor.dtype));
    free(got);
}

static void average(cube_dtype dtype, size_t count, bool in_place) {
    const cube_tensor whole = zeros(dtype, cube_shape(size, count));
    const cube_tensor part =
        in_place ? cube_index(whole, 0, (size_t)rank) : zeros(dtype, cube_shape(count));
    size_t bytes;
    void *host = host_for(whole, &bytes);
    for (size_t i = 0; i < size * count; i++)
        put(host, dtype, i, heavy((size_t)rank, i));
    OK(cube_write(client, whole, host, bytes));
    OK(cube_comm_reduce_scatter(comm, part, whole, CUBE_MEAN));
    expect_mean(part, (size_t)rank * count);

    const cube_tensor x = cube_index(whole, 0, 0);
    OK(cube_write(client, whole, host, bytes));
    OK(cube_comm_all_reduce(comm, in_place ? x : part, x, CUBE_MEAN));
    expect_mean(in_place ? x : part, 0);
    free(host);
}

TEST(means_of_every_float_stay_in_range, ANYWHERE) {
    for (int dtype = CUBE_F16; dtype <= CUBE_F64; dtype++)
        for (int way = 0; way < 3; way++)
            average((cube_dtype)dtype, PART, is_in_place(way));
}

TEST(empty_tensors, ANYWHERE) {
    reduce(CUBE_F32, CUBE_SUM, 0, false);
    move(CUBE_F32, 0, false);
}

TEST(tensors_larger_than_a_piece, ANYWHERE) {
    const size_t count = (16 << 20) / sizeof(i64) + PART;
    reduce(CUBE_I64, CUBE_SUM, count, rank == 0);
    move(CUBE_I64, count, rank == 0);
    average(CUBE_F64, count, rank == 0);
}

TEST(more_elements_than_an_int_holds, SLOW) {
    const size_t count = (size_t)INT_MAX + PART;
    const cube_tensor x = zeros(CUBE_U8, cube_shape(count));
    const cube_tensor tail = cube_slice(x, 0, count - 2 * PART, count);
    filled(tail);
    OK(cube_comm_all_reduce(comm, x, x, CUBE_SUM));
    expect(tail, ALL, CUBE_SUM, 0);
    filled(tail);
    OK(cube_comm_broadcast(comm, x, x, 0));
    expect(tail, 0, CUBE_SUM, 0);
}

TEST(structs_join_along_axis_0, ANYWHERE) {
    typedef struct colour {
        u8 red, green, blue;
    } colour;
    const colour mine[2] = {{1, 2, (u8)rank}, {3, 4, (u8)rank}};
    colour all[MOST_RANKS][2];
    cube_tensor x;
    OK(cube_upload(client, &x, cube_dtype_of(colour), cube_shape(2), mine));
    const cube_tensor out = zeros(x.dtype, cube_shape(2 * size));
    OK(cube_comm_all_gather(comm, out, x));
    OK(cube_read(client, out, all, sizeof all));
    for (size_t from = 0; from < size; from++)
        ck_assert(all[from][0].red == 1 && all[from][1].green == 4 && all[from][1].blue == from);
}

/* Rank r has a NaN in element r. */
#define NAN_PROPAGATES(T) \
    for (int op = CUBE_SUM; op <= CUBE_MAX; op++) { \
        T host[MOST_RANKS + 1]; \
        cube_tensor x; \
        for (int i = 0; i <= MOST_RANKS; i++) \
            host[i] = cube_cast(T, i == rank ? NAN : 1.0F); \
        OK(cube_upload(client, &x, cube_dtype_of(T), cube_shape(MOST_RANKS + 1), host)); \
        OK(cube_comm_all_reduce(comm, x, x, (cube_op)op)); \
        OK(cube_read(client, x, host, sizeof host)); \
        for (size_t i = 0; i <= MOST_RANKS; i++) \
            ck_assert((isnan(cube_cast(f64, host[i])) != 0) == (i < size)); \
    }

TEST(nan_from_any_rank_propagates,
     HOST){NAN_PROPAGATES(f16) NAN_PROPAGATES(bf16) NAN_PROPAGATES(f32) NAN_PROPAGATES(f64)}

TEST(a_communicator_of_some_ranks, ANYWHERE) {
    MPI_Comm alike;
    cube_comm *half;
    cube_tensor x;
    i32 count = 1;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &alike);
    OK(cube_comm_open(&half, client, alike, NULL));
    MPI_Comm_free(&alike);
    OK(cube_upload(client, &x, CUBE_I32, cube_shape(), &count));
    OK(cube_comm_all_reduce(half, x, x, CUBE_SUM));
    OK(cube_read(client, x, &count, sizeof count));
    ck_assert_int_eq(count, ((int)size + 1 - rank % 2) / 2);
    ck_assert_int_eq(cube_comm_size(half), count);
    ck_assert_int_eq(cube_comm_rank(half), rank / 2);
    OK(cube_comm_close(half));
}

TEST(a_reduction_rounds_to_nearest_in_any_mode, HOST | PEERS) {
    const f32 mine = rank == 0 ? 1 : 0x1p-30F;
    f32 sum;
    cube_tensor x;
    OK(cube_upload(client, &x, CUBE_F32, cube_shape(1), &mine));
    (void)fesetround(FE_UPWARD);
    const cube_status status = cube_comm_all_reduce(comm, x, x, CUBE_SUM);
    const int after = fegetround();
    (void)fesetround(FE_TONEAREST);
    OK(status);
    OK(cube_read(client, x, &sum, sizeof sum));
    ck_assert(sum == 1 && after == FE_UPWARD);
}
