/* The simulator's speed and memory, on four kinds of kernel at two sizes. Each run is a process of
 * its own, so that its peak memory is its own. */
#include <cube/cube.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { UNITS = 256, BASE_COUNT = 1 << 18 };

cube_kernel(add_one, cube_in(u32, x), cube_out(u32, y), cube_out(u32, lock)) {
    cube_store(y, ABSOLUTE_POS, cube_load(x, ABSOLUTE_POS) + cube_load(y, ABSOLUTE_POS) + 1);
}

cube_kernel(shared_scan, cube_in(u32, x), cube_out(u32, y), cube_out(u32, lock)) {
    cube_shared(u32, s, 2, UNITS);
    cube_store(s, 0, UNIT_POS, cube_load(x, ABSOLUTE_POS) + 1);
    for (u32 step = 0; step < 8; step++) {
        cube_sync();
        const u32 before = cube_load(s, step % 2, (UNIT_POS - (1U << step)) % UNITS);
        cube_store(s, 1 - step % 2, UNIT_POS, cube_load(s, step % 2, UNIT_POS) + before);
    }
    cube_store(y, ABSOLUTE_POS, cube_load(s, 0, UNIT_POS) / UNITS);
}

cube_kernel(broadcast_reads, cube_in(u32, x), cube_out(u32, y), cube_out(u32, lock)) {
    u32 sum = 1;
    for (u32 i = 0; i < 16; i++)
        sum += cube_load(x, i) + cube_load(x, CUBE_POS * UNITS + i);
    cube_store(y, ABSOLUTE_POS, sum);
}

cube_kernel(spin_lock, cube_in(u32, x), cube_out(u32, y), cube_out(u32, lock)) {
    while (cube_atomic_cas_explicit(lock, 0, 0, 1, CUBE_ACQUIRE))
        continue;
    cube_store(y, 0, cube_load(y, 0) + 1);
    cube_atomic_store_release(lock, 0, 0);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

/* Every kernel leaves y with a sum of `count`. */
static void measure(const char *name, const cube_kernel *kernel, int accesses, size_t count) {
    cube_client *client;
    cube_tensor x, y, lock;
    CUBE_CHECK(cube_open(&client, "sim"));
    CUBE_CHECK(cube_zeros(client, &x, CUBE_U32, cube_shape(count)));
    CUBE_CHECK(cube_zeros(client, &y, CUBE_U32, cube_shape(count)));
    CUBE_CHECK(cube_zeros(client, &lock, CUBE_U32, cube_shape(1)));
    const double before = peak_megabytes();
    const double start = seconds();
    CUBE_CHECK(cube_launch_ref(client, kernel, cube_over(count), x, y, lock));
    CUBE_CHECK(cube_wait(client));
    const double time = seconds() - start;

    void *values;
    size_t sum = 0;
    CUBE_CHECK(cube_data(client, y, &values));
    for (size_t i = 0; i < count; i++)
        sum += ((u32 *)values)[i];
    if (sum != count) {
        (void)fprintf(stderr, "%s sums to %zu, where %zu is expected\n", name, sum, count);
        exit(EXIT_FAILURE);
    }
    char label[64];
    (void)snprintf(label, sizeof label, "%s, %zu units", name, count);
    printf("  %-44s | %9.3f M accesses/s\n", label, (double)count * accesses / time * 1e-6);
    printf("  %-44s | %9.3f MiB\n", label, peak_megabytes() - before);
    exit(EXIT_SUCCESS);
}

static void row(const char *name, const cube_kernel *kernel, int accesses_of_a_unit) {
    for (size_t scale = 1; scale <= 10; scale *= 10) {
        int status;
        if (fork() == 0)
            measure(name, kernel, accesses_of_a_unit, scale * BASE_COUNT);
        if (wait(&status) < 0 || status != 0)
            exit(EXIT_FAILURE);
    }
}

int main(void) {
    row("elementwise", cube_kernel_ref(add_one), 3);
    row("a scan in shared memory", cube_kernel_ref(shared_scan), 28);
    row("reads that all units share", cube_kernel_ref(broadcast_reads), 33);
    row("one spin lock for all units", cube_kernel_ref(spin_lock), 4);
}
