/* Runs every test on the CPU, on a stand-in for NCCL, and on CUDA where each rank has a GPU or
 * $SHARE_GPU is set. Rank 0 prints the count. */
#include "harness.h"

#include <signal.h>
#include <unistd.h>

enum { MOST_TESTS = 64, MOST_SECONDS = 120 };

cube_client *client;
cube_comm *comm;
int rank;
size_t size;
stand_in_state stand_in;

static struct {
    const char *name;
    void (*run)(void);
    int needs;
} tests[MOST_TESTS];
static int test_count, passed, skipped;
static char device[32];
static char last_words[256];

void add_test(const char *name, void (*run)(void), int needs) {
    if (test_count == MOST_TESTS)
        abort();
    tests[test_count].name = name;
    tests[test_count].run = run;
    tests[test_count++].needs = needs;
}

cube_tensor zeros(cube_dtype dtype, cube_shape shape) {
    cube_tensor made;
    OK(cube_zeros(client, &made, dtype, shape));
    return made;
}

static void give_up(int number) {
    (void)number;
    (void)!write(STDOUT_FILENO, last_words, strlen(last_words));
    _exit(EXIT_FAILURE);
}

static const char *engine(void) {
    return stand_in.on ? "a stand-in for NCCL" : device;
}

/* Check has no time limit where it does not fork, and each of its runs replaces the handler. */
static void set_deadline(const char *name) {
    (void)snprintf(last_words, sizeof last_words, "FAIL %s on %s, rank %d of %zu: it hangs\n", name,
                   engine(), rank, size);
    (void)signal(SIGALRM, give_up);
    alarm(MOST_SECONDS);
}

static void run_one(int index) {
    mark_point();
    set_deadline(tests[index].name);
    OK(cube_open(&client, device));
    OK(cube_comm_open(&comm, client, MPI_COMM_WORLD, &(cube_comm_options){.checked = true}));
    tests[index].run();
    OK(cube_comm_close(comm));
    OK(cube_close(client));
}

/* A rank that fails leaves the others waiting for it, so it ends them all. */
static void run_or_abort(int index) {
    const TTest wrapped = {tests[index].name, run_one, __FILE__, __LINE__};
    Suite *suite = suite_create(device);
    TCase *group = tcase_create("comm");
    tcase_add_loop_test(group, &wrapped, index, index + 1);
    suite_add_tcase(suite, group);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_SILENT);
    if (srunner_ntests_failed(runner) > 0 || srunner_ntests_run(runner) != 1) {
        printf("FAIL %s on %s, rank %d of %zu\n", wrapped.name, engine(), rank, size);
        srunner_print(runner, CK_NORMAL);
        (void)fflush(stdout);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    srunner_free(runner);
}

static bool is_set(const char *name) {
    const char *value = getenv(name);
    return value && *value;
}

/* `wanted` is what is missing, or null. */
static void run_all(int has, const char *wanted) {
    if (rank == 0)
        printf("  %zu on %s: %s%s\n", size, engine(), wanted ? "skipped, for want of " : "running",
               wanted ? wanted : "");
    for (int i = 0; i < test_count; i++) {
        if (((tests[i].needs & SLOW) != 0) != is_set("SLOW"))
            continue;
        const bool runs = !wanted && !(tests[i].needs & ~has);
        if (runs)
            run_or_abort(i);
        ++*(runs ? &passed : &skipped);
    }
}

/* NCCL refuses two ranks on one GPU of a host, so each names a host of its own, and they talk
 * through the loopback interface. */
static void pose_as_a_host(void) {
    char name[32];
    (void)snprintf(name, sizeof name, "rank-%d", rank);
    setenv("NCCL_HOSTID", name, false);
    setenv("NCCL_NET", "Socket", false);
    setenv("NCCL_SOCKET_IFNAME", "lo", false);
}

/* Only a missing device or a missing NCCL skips. Any other trouble fails the first test. */
static bool each_rank_has_a_gpu(void) {
    MPI_Comm machine;
    int local;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local);
    MPI_Comm_free(&machine);
    if (is_set("SHARE_GPU")) {
        pose_as_a_host();
        local = 0;
    }
    (void)snprintf(device, sizeof device, "cuda:%d", local);
    set_deadline("looking for a GPU");
    int present = cube_open(&client, device) != CUBE_ERROR_NO_DEVICE;
    MPI_Allreduce(MPI_IN_PLACE, &present, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (present) {
        present = cube_comm_open(&comm, client, MPI_COMM_WORLD, NULL) != CUBE_ERROR_UNSUPPORTED;
        if (!present && rank == 0)
            printf("  %s\n", cube_last_error());
        (void)cube_comm_close(comm);
    }
    (void)cube_close(client);
    return present;
}

/* This one runs outside MPI, and so outside Check. */
static bool refuses_without_mpi(void) {
    return cube_comm_open(&comm, NULL, MPI_COMM_WORLD, NULL) == CUBE_ERROR_INVALID && !comm &&
           strstr(cube_last_error(), "between MPI_Init and MPI_Finalize");
}

int main(int argc, char **argv) {
    int count, provided;
    bool refused = refuses_without_mpi();
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    size = (size_t)count;
    (void)snprintf(device, sizeof device, "cpu");
    const int peers = size > 1 ? PEERS : 0;
    run_all(HOST | SLOW | peers, NULL);
    stand_in.on = true;
    run_all(STAND_IN | peers, HAS_NCCL ? NULL : "nccl.h");
    stand_in.on = false;
    run_all(GPU | SLOW | peers, each_rank_has_a_gpu() ? NULL : "NCCL or of a GPU for each rank");
    set_deadline("MPI_Finalize");
    MPI_Finalize();
    refused = refused && refuses_without_mpi();
    if (!refused)
        puts("FAIL cube_comm_open outside MPI");
    if (rank == 0)
        printf("%d passed, %d failed, %d skipped\n", passed + refused, !refused, skipped);
    return refused ? EXIT_SUCCESS : EXIT_FAILURE;
}
