/* Running out of host memory, and not growing. */
#include <unistd.h>

#include "../harness/ration.h"
#include "errands.h"

cube_extern(negate);

/* On OpenCL the library frees what open_memstream took, which is not counted. */
static void expect_holdings(holdings before, const char *name, long step) {
    const holdings after = library_holdings();
    ck_assert_msg(ON_OPENCL ? after.heap_bytes <= before.heap_bytes
                            : memcmp(&before, &after, sizeof after) == 0,
                  "%s, at %ld, kept %ld bytes of heap, %ld mapped bytes and %ld threads", name,
                  step, after.heap_bytes - before.heap_bytes,
                  after.mapped_bytes - before.mapped_bytes, after.threads - before.threads);
}

/* Tells whether the errand came to the refusal. After one, it must work on the same client. */
static bool run_short_of_memory(const errand *task, long granted) {
    cube_client *own;
    refuse_request_after(granted);
    cube_status status = open_another(&own);
    if (status == CUBE_OK)
        status = task->run(own);
    const bool refused = stop_refusing();
    ck_assert_msg(status == CUBE_OK || (refused && status == CUBE_ERROR_MEMORY),
                  "%s, at %ld, gave status %d: %s", task->name, granted, status, cube_last_error());
    if (own && status != CUBE_OK)
        OK(task->run(own));
    OK(cube_close(own));
    return refused;
}

TEST(each_host_allocation_may_fail) {
    for (const errand *task = errands; task->name; task++) {
        /* What lasts as long as the process, such as the tuning cache, comes first. */
        ck_assert(!run_short_of_memory(task, 1L << 40));
        const holdings before = library_holdings();
        long granted = 0;
        for (; run_short_of_memory(task, granted); granted++)
            expect_holdings(before, task->name, granted);
        ck_assert_int_gt(granted, 2);
    }
}

static long resident_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtol(line + strcspn(line, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
}

static cube_status churn(cube_tensor x, long rounds) {
    for (long round = 0; round < rounds; round++) {
        cube_tensor y;
        TRY(cube_empty(client, &y, CUBE_I32, cube_shape(1 + round % 1000)));
        TRY(cube_launch(client, negate, ONE_CUBE(1), x, y, cube_config(1)));
        TRY(cube_free(client, y));
    }
    return cube_wait(client);
}

static void expect_flat_memory(long rounds) {
    const cube_tensor x = counting(CUBE_I32, cube_shape(1), 1);
    cube_memory_stats first, last;
    OK(churn(x, 10000));
    OK(cube_memory_usage(client, &first));
    const holdings before = library_holdings();
    const long resident = resident_bytes();
    OK(churn(x, rounds));
    OK(cube_memory_usage(client, &last));
    ck_assert_uint_eq(last.allocations - first.allocations, rounds);
    ck_assert(last.bytes == first.bytes && last.pooled_bytes <= first.pooled_bytes);
    ck_assert_int_lt(library_holdings().heap_bytes - before.heap_bytes, 1 << 16);
    ck_assert_int_eq(library_holdings().mapped_bytes, before.mapped_bytes);
    ck_assert_int_lt(resident_bytes() - resident, 1 << 20);
}

TEST(a_million_launches_and_allocations_leave_memory_flat) {
#ifdef __SANITIZE_ADDRESS__
    SKIP_UNLESS(false, "AddressSanitizer holds on to freed memory");
#endif
    expect_flat_memory(ON_OPENCL ? 100000 : 1000000);
}
