/* Planted bugs. Each is one kernel, which is wrong when `bug` is true and is else its corrected
 * twin. The twin runs on every backend. The simulator must also find the bug, under several seeds,
 * on lines that are marked "// fault". With $PLANT set, other backends run the bug, for
 * sanitizer.sh. */
#ifndef CUBE_TESTS_PLANTED_H
#define CUBE_TESTS_PLANTED_H

#include "../harness/harness.h"

#define ONLY_SIMULATED SKIP_UNLESS(device.backend == CUBE_BACKEND_SIM, "it tests the simulator")

enum { PLANTED_LENGTH = 256, PLANTED_SEEDS = 4 };

/* x counts from 0, y and flags are zeros, and nothing has written `fresh`. The twin leaves y with
 * this sum. The fault has this kind and view. Attributes may follow. */
#define PLANTED(name, cubes, units, sum, kind, view, ...) \
    cube_extern(name); \
    TEST(name) { \
        const planted wanted = {HERE, cubes, units, sum, CUBE_FAULT_##kind, view}; \
        SKIP_UNLESS(!(cube_kernel_ref(name)->needs & ~device.features), \
                    "the device lacks its operations"); \
        try_planted(cube_kernel_ref(name), wanted); \
    } \
    cube_kernel(name, cube_scalar(bool, bug), cube_in(i32, x), cube_out(i32, y), \
                cube_out(i32, flags), cube_out(i32, fresh) __VA_OPT__(, ) __VA_ARGS__)

typedef struct planted {
    test_site site;
    u32 cubes, units;
    i64 sum;
    cube_fault_kind kind;
    const char *view;
} planted;

static cube_status run_planted(const cube_kernel *kernel, planted wanted, bool bug, i64 *sum) {
    const cube_shape shape = cube_shape(PLANTED_LENGTH);
    const cube_tensor y = zeros(CUBE_I32, shape);
    cube_tensor fresh;
    i32 values[PLANTED_LENGTH];
    OK(cube_empty(client, &fresh, CUBE_I32, shape));
    OK(cube_launch_ref(client, kernel, cube_grid(cube_xyz(wanted.cubes), cube_xyz(wanted.units)),
                       bug, counting(CUBE_I32, shape, 0), y, zeros(CUBE_I32, shape), fresh,
                       cube_shared_bytes(1024)));
    const cube_status status = cube_read(client, y, values, sizeof values);
    *sum = 0;
    for (int i = 0; i < PLANTED_LENGTH; i++)
        *sum += values[i];
    return status;
}

static void expect_marked(const cube_fault_place *place) {
    char line[256] = "";
    FILE *source = fopen(place->file, "r");
    ck_assert_msg(source, "cannot read %s", place->file);
    for (u32 seen = 0; seen < place->line && fgets(line, sizeof line, source); seen++)
        continue;
    (void)fclose(source);
    ck_assert_msg(strstr(line, "// fault"), "line %u is blamed: %s", place->line,
                  cube_last_error());
}

static const char *word_for(cube_fault_kind kind) {
    return kind == CUBE_FAULT_RACE || kind >= CUBE_FAULT_UNFENCED ? "race"
           : kind == CUBE_FAULT_UNINITIALISED                     ? "uninitialised"
           : kind == CUBE_FAULT_BARRIER                           ? "barrier"
           : kind == CUBE_FAULT_PLANE                             ? "plane"
           : kind == CUBE_FAULT_DEADLOCK                          ? "deadlock"
           : kind == CUBE_FAULT_MISALIGNED                        ? "misaligned"
                                                                  : "out of bounds";
}

static void expect_blamed(cube_fault_kind kind) {
    const cube_fault *fault = cube_last_fault();
    ck_assert_msg(fault->kind == kind, "it is another fault: %s", cube_last_error());
    expect_marked(&fault->at);
    if (fault->kind == CUBE_FAULT_RACE || fault->other.line)
        expect_marked(&fault->other);
}

static void expect_found(planted wanted, cube_status status) {
    const char *word = word_for(wanted.kind);
    expect_status(wanted.site, status, CUBE_ERROR_FAULT, word, wanted.view, (const char *)NULL);
    ck_assert_str_eq(cube_last_fault()->view, wanted.view);
    expect_blamed(wanted.kind);
}

static u64 seeds_to_try(void) {
    return device.backend == CUBE_BACKEND_SIM ? PLANTED_SEEDS : 1;
}

static void use_seed(u64 seed) {
    cube_client_desc desc;
    if (device.backend != CUBE_BACKEND_SIM)
        return;
    memset(&desc, 0, sizeof desc);
    desc.seed = seed;
    OK(cube_close(client));
    OK(cube_open_with(&client, &desc));
}

static inline void try_planted(const cube_kernel *kernel, planted wanted) {
    const bool simulated = device.backend == CUBE_BACKEND_SIM;
    i64 sum;
    if (!simulated && getenv("PLANT")) {
        if (run_planted(kernel, wanted, true, &sum) == CUBE_ERROR_FAULT)
            printf("cube's own check: %s\n", cube_last_error());
        return;
    }
    for (u64 seed = 0; seed < seeds_to_try(); seed++) {
        use_seed(seed);
        if (simulated)
            expect_found(wanted, run_planted(kernel, wanted, true, &sum));
        expect_status(wanted.site, run_planted(kernel, wanted, false, &sum), CUBE_OK,
                      (const char *)NULL);
        if (sum != wanted.sum)
            _ck_assert_failed(wanted.site.file, wanted.site.line, "failed", "the sum is %lld",
                              (long long)sum);
    }
}

#endif
