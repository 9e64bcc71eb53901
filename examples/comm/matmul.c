/* c[M, N] = a[M, K] x b[K, N], split along K: each rank holds some columns of a and the same rows
 * of b, and an all-reduce adds the ranks' products. Run it with `mpirun -n 2`. */
#include <cube/comm.h>
#include <cube/kernels.h>
#include <string.h>

enum { M = 192, N = 160, K = 1000 };

static f32 host_a[M * K], host_b[K * N], host_c[M][N];

/* Small whole numbers, so that a sum is exact in any order. */
static f32 a_at(size_t row, size_t k) {
    return (f32)((row * 3 + k * k) % 7) - 3;
}

static f32 b_at(size_t k, size_t column) {
    return (f32)((k + column * column) % 11) - 5;
}

/* The device of CUBE_DEVICE or the simulator, where either is asked for. */
static const char *asked_device(void) {
#ifdef CUBE_SIM
    return "sim";
#else
    const char *name = getenv("CUBE_DEVICE");
    return name && *name && strcmp(name, "cuda") != 0 ? name : NULL;
#endif
}

/* Otherwise a GPU for each rank if every machine has enough, and else the CPU. */
static cube_client *open_device(void) {
    MPI_Comm machine;
    int local_rank;
    char device[32];
    cube_client *client;
    if (asked_device()) {
        CUBE_CHECK(cube_open(&client, asked_device()));
        return client;
    }
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);
    (void)snprintf(device, sizeof device, "cuda:%d", local_rank);
    int all_have_one = cube_open(&client, device) == CUBE_OK;
    MPI_Allreduce(MPI_IN_PLACE, &all_have_one, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (!all_have_one) {
        CUBE_CHECK(cube_close(client));
        CUBE_CHECK(cube_open(&client, "cpu"));
    }
    return client;
}

static void multiply(cube_client *client, cube_comm *comm) {
    const size_t rank = (size_t)cube_comm_rank(comm), size = (size_t)cube_comm_size(comm);
    const size_t first = K * rank / size, depth = K * (rank + 1) / size - first;
    for (size_t k = 0; k < depth; k++) {
        for (size_t row = 0; row < M; row++)
            host_a[row * depth + k] = a_at(row, first + k);
        for (size_t column = 0; column < N; column++)
            host_b[k * N + column] = b_at(first + k, column);
    }
    cube_tensor a, b, c;
    CUBE_CHECK(cube_upload(client, &a, CUBE_F32, cube_shape(M, depth), host_a));
    CUBE_CHECK(cube_upload(client, &b, CUBE_F32, cube_shape(depth, N), host_b));
    CUBE_CHECK(cube_empty(client, &c, CUBE_F32, cube_shape(M, N)));
    CUBE_CHECK(cube_matmul(client, c, a, b, NULL));
    CUBE_CHECK(cube_comm_all_reduce(comm, c, c, CUBE_SUM));
    CUBE_CHECK(cube_read(client, c, host_c, sizeof host_c));
}

static bool is_right(void) {
    bool right = true;
    for (size_t row = 0; row < M; row++) {
        for (size_t column = 0; column < N; column++) {
            f32 sum = 0;
            for (size_t k = 0; k < K; k++)
                sum += a_at(row, k) * b_at(k, column);
            right = right && host_c[row][column] == sum;
        }
    }
    return right;
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    cube_client *client = open_device();
    cube_device_info info;
    cube_comm *comm;
    CUBE_CHECK(cube_info(client, &info));
    CUBE_CHECK(cube_comm_open(&comm, client, MPI_COMM_WORLD, NULL));

    multiply(client, comm);
    const bool right = is_right();
    if (cube_comm_rank(comm) == 0 || !right)
        printf("%d x %d x %d on %s, ranks: %d, %s\n", M, N, K, info.device, cube_comm_size(comm),
               right ? "verified" : "WRONG");

    CUBE_CHECK(cube_comm_close(comm));
    CUBE_CHECK(cube_close(client));
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
