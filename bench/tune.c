/* What a cached cube_tune costs. */
#include "bench.h"

cube_extern(tuned_axpy);

enum { COUNT = 32 };

static cube_tensor x;
static cube_tensor y;
static cube_tune_result best;

static void look_up(void) {
    static const cube_tune_options options = {.memory_only = true};
    CUBE_CHECK(cube_tune(client, &best, &options, tuned_axpy, cube_over(COUNT), 0.001F, x, y));
}

static void launch(void) {
    CUBE_CHECK(cube_launch(client, tuned_axpy, best.grid, 0.001F, x, y, best.config));
}

BENCHMARK(cpu_tune, "cpu") {
    x = random_tensor(CUBE_F32, COUNT);
    y = random_tensor(CUBE_F32, COUNT);
    look_up();
    look_up();
    verify("the answer's source", 0, best.source, CUBE_TUNE_FROM_MEMORY, 0);
    verify_axpy(launch, 0.001F, x, y);
    time_alone("a cached cube_tune with 3 arguments", MICROSECONDS, (contender){.run = look_up});
}
