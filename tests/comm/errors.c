/* Bad arguments, and ranks that disagree. The last rank is the odd one. */
#include <unistd.h>

#include "harness.h"

static bool is_last(void) {
    return rank == (int)size - 1;
}

/* The format's one number is the last rank. */
static const char *about_last(const char *format) {
    static char words[256];
    (void)snprintf(words, sizeof words, format, (int)size - 1);
    return words;
}

TEST(bad_tensors, ANYWHERE) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(3, 3));
    const cube_tensor freed = zeros(CUBE_F32, cube_shape(3, 3));
    const cube_tensor flags = zeros(CUBE_BOOL, cube_shape(3));
    OK(cube_free(client, freed));
    REFUSED(cube_comm_all_reduce(comm, x, freed, CUBE_SUM), "freed");
    REFUSED(cube_comm_all_reduce(comm, x, CUBE_NONE, CUBE_SUM), "'x' is CUBE_NONE");
    REFUSED(cube_comm_all_reduce(comm, x, cube_transpose(x, 0, 1), CUBE_SUM), "not contiguous");
    REFUSED(cube_comm_all_reduce(comm, cube_transpose(x, 0, 1), x, CUBE_SUM), "not contiguous");
    REFUSED(cube_comm_all_reduce(comm, cube_read_only(x), x, CUBE_SUM), "'out' is read-only");
    REFUSED(cube_comm_all_reduce(comm, flags, flags, CUBE_MAX), "'x' is bool[3], but it takes");
    OK(cube_comm_all_reduce(comm, x, cube_read_only(x), CUBE_SUM));
}

TEST(bad_shapes, ANYWHERE) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(2, 3));
    const cube_tensor flat = zeros(CUBE_F32, cube_shape(6));
    const cube_tensor longer = zeros(CUBE_F32, cube_shape(size + 1, 2, 3));
    REFUSED(cube_comm_all_reduce(comm, flat, x, CUBE_SUM), "'out' is f32[6] and 'x' is f32[2, 3]");
    REFUSED(cube_comm_broadcast(comm, flat, x, 0), "one shape");
    REFUSED(cube_comm_broadcast(comm, flat, zeros(CUBE_I32, cube_shape(6)), 0), "one dtype");
    REFUSED(cube_comm_all_gather(comm, longer, x), "of 'x', f32[2, 3], along axis 0");
    REFUSED(cube_comm_reduce_scatter(comm, x, longer, CUBE_SUM), "of 'out', f32[2, 3], along");
}

TEST(bad_overlaps, ANYWHERE) {
    const cube_tensor room = zeros(CUBE_F32, cube_shape(2 * size + 1));
    const cube_tensor whole = cube_slice(room, 0, 0, 2 * size), astride = cube_slice(room, 0, 1, 3);
    REFUSED(cube_comm_all_reduce(comm, cube_slice(room, 0, 0, 2), astride, CUBE_SUM), "overlaps");
    REFUSED(cube_comm_all_gather(comm, whole, astride), "not this rank's part");
    REFUSED(cube_comm_reduce_scatter(comm, astride, whole, CUBE_SUM), "not this rank's part");
}

TEST(bad_numbers_and_nulls, ANYWHERE) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(3));
    cube_comm *other = comm;
    const cube_tensor whole = zeros(CUBE_I32, cube_shape(3));
    REFUSED(cube_comm_all_reduce(comm, x, x, CUBE_ARGMIN), "the operation must be");
    REFUSED(cube_comm_all_reduce(comm, whole, whole, CUBE_MEAN), "'x' is i32[3], but CUBE_MEAN");
    REFUSED(cube_comm_broadcast(comm, x, x, -1), "the root is -1");
    REFUSED(cube_comm_broadcast(comm, x, x, (int)size), about_last("the ranks are 0 to %d"));
    REFUSED(cube_comm_all_gather(NULL, x, x), "cube_comm_all_gather: the communicator is NULL");
    REFUSED(cube_comm_open(NULL, client, MPI_COMM_WORLD, NULL), "the place for the communicator");
    REFUSED(cube_comm_open(&other, client, MPI_COMM_NULL, NULL), "MPI_COMM_NULL");
    ck_assert(!other && cube_comm_rank(other) == -1 && cube_comm_size(other) == 0);
    OK(cube_comm_close(other));
}

TEST(one_ranks_bad_argument_reaches_all, PEERS) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(3));
    cube_comm *other;
    REFUSED(cube_comm_all_reduce(comm, is_last() ? cube_read_only(x) : x, x, CUBE_SUM),
            about_last("on rank %d: 'out' is read-only"));
    REFUSED(cube_comm_open(&other, is_last() ? NULL : client, MPI_COMM_WORLD, NULL),
            about_last("on rank %d: cube_info: the client is NULL"));
    OK(cube_comm_all_reduce(comm, x, x, CUBE_SUM));
}

static void disagree_on_a_shape(void) {
    const cube_tensor x = zeros(CUBE_F32, is_last() ? cube_shape(3, 2) : cube_shape(2, 3));
    REFUSED(cube_comm_all_reduce(comm, x, x, CUBE_SUM),
            about_last("rank 0 calls cube_comm_all_reduce of f32[2, 3] into f32[2, 3] with "
                       "CUBE_SUM, but rank %d calls cube_comm_all_reduce of f32[3, 2]"));
}

TEST(ranks_that_disagree, PEERS) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(3));
    const cube_tensor typed = zeros(is_last() ? CUBE_I32 : CUBE_F32, cube_shape(3));
    const cube_tensor sized = zeros(CUBE_F32, cube_shape(is_last() ? 0 : 3));
    disagree_on_a_shape();
    REFUSED(cube_comm_all_reduce(comm, sized, sized, CUBE_SUM), "of f32[0]");
    REFUSED(cube_comm_all_reduce(comm, typed, typed, CUBE_SUM), "of i32[3]");
    REFUSED(cube_comm_all_reduce(comm, x, x, is_last() ? CUBE_MAX : CUBE_SUM), "with CUBE_MAX");
    REFUSED(cube_comm_all_reduce(comm, x, x, is_last() ? CUBE_MEAN : CUBE_SUM), "with CUBE_MEAN");
    REFUSED(cube_comm_broadcast(comm, x, x, is_last()), "from root 1");
    REFUSED(is_last() ? cube_comm_broadcast(comm, x, x, 0)
                      : cube_comm_all_reduce(comm, x, x, CUBE_SUM),
            about_last("rank %d calls cube_comm_broadcast"));
    OK(cube_comm_all_reduce(comm, x, x, CUBE_SUM));
}

TEST(one_rank_turns_checks_on_for_all, PEERS) {
    OK(cube_comm_close(comm));
    OK(cube_comm_open(&comm, client, MPI_COMM_WORLD, &(cube_comm_options){.checked = is_last()}));
    disagree_on_a_shape();
    OK(cube_comm_close(comm));

    setenv("CUBE_COMM_CHECKED", is_last() ? "yes" : "0", true);
    REFUSED(cube_comm_open(&comm, client, MPI_COMM_WORLD, NULL), "CUBE_COMM_CHECKED is \"yes\"");
    setenv("CUBE_COMM_CHECKED", is_last() ? "1" : "0", true);
    OK(cube_comm_open(&comm, client, MPI_COMM_WORLD, NULL));
    unsetenv("CUBE_COMM_CHECKED");
    disagree_on_a_shape();
}

TEST(one_rank_lacks_nccl, STAND_IN) {
    cube_comm *other;
    stand_in.missing = is_last();
    FAILS(CUBE_ERROR_UNSUPPORTED, cube_comm_open(&other, client, MPI_COMM_WORLD, NULL),
          about_last("on rank %d: a CUDA client needs NCCL 2.13 or later: libno-nccl.so"));
    stand_in.missing = false;
    ck_assert(!other && stand_in.open == 1);
}

TEST(a_failure_in_nccl_is_reported, STAND_IN) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(3));
    stand_in.failing = true;
    FAILS(CUBE_ERROR_DEVICE, cube_comm_all_reduce(comm, x, x, CUBE_SUM),
          "ncclAllReduce failed: a system error. The link is down.");
    stand_in.failing = false;
    OK(cube_comm_close(comm));
    comm = NULL;
    ck_assert(stand_in.device == 0 && stand_in.open == 0);
}

TEST(a_failed_link_aborts_the_communicator_and_fails_every_wait, STAND_IN) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(3));
    const char *words = "can only be closed: a system error. The link is down.";
    cube_event *done;
    f32 host[3];
    OK(cube_event_create(client, &done));
    OK(cube_comm_all_reduce(comm, x, x, CUBE_SUM));
    OK(cube_event_record(client, done));
    stand_in.link_down = true;
    /* As NCCL's kernel would, this waits for the abort and makes no call. */
    while (stand_in.open)
        usleep(1000);
    FAILS(CUBE_ERROR_DEVICE, cube_wait(client), words);
    FAILS(CUBE_ERROR_DEVICE, cube_poll(client), words);
    FAILS(CUBE_ERROR_DEVICE, cube_event_wait(client, done), words);
    FAILS(CUBE_ERROR_DEVICE, cube_read(client, x, host, sizeof host), words);
    FAILS(CUBE_ERROR_DEVICE, cube_comm_all_reduce(comm, x, x, CUBE_SUM), words);
    FAILS(CUBE_ERROR_DEVICE, cube_comm_close(comm), words);
    comm = NULL;
    stand_in.link_down = false;
    ck_assert(stand_in.device == 0 && stand_in.open == 0);
    OK(cube_wait(client));
}

TEST(a_rank_that_closes_early, PEERS) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(3));
    const char *words = about_last("rank %d calls cube_comm_close");
    if (is_last()) {
        REFUSED(cube_comm_close(comm), words);
        comm = NULL;
    } else {
        REFUSED(cube_comm_all_reduce(comm, x, x, CUBE_SUM), words);
        REFUSED(cube_comm_all_reduce(comm, x, x, CUBE_SUM), "another rank has closed");
    }
}
