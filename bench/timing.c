/* Times the sides of a row in turns, and prints it. peers/timing.py does the same in Python. */
#include <unistd.h>

#include "bench.h"

enum { ROUNDS = 15, SLOW_ROUNDS = 5, TRIAL_ROUNDS = 3 };

/* A timed batch lasts at least this long, so that the wait at its end counts for little. */
static const double batch_seconds = 0.01;

static const char *const unit_names[] = {"GB/s", "GFLOP/s", "TFLOP/s", "us", "s"};
static const double unit_scales[] = {1e-9, 1e-9, 1e-12, 1e6, 1};

/* The seconds that one run takes. */
static double time_batch(contender side, int runs) {
    /* On the CPU, let the other side's threads stop spinning, and then wake this side's. */
    if (device.backend == CUBE_BACKEND_CPU && runs > 1) {
        usleep(20000);
        side.run();
    }
    const double start = seconds();
    for (int i = 0; i < runs; i++)
        side.run();
    CUBE_CHECK(cube_wait(client));
    return (seconds() - start) / runs;
}

/* Warms a side up, and says how many runs make its batch. */
static int batch_size(contender side, measure unit) {
    (void)time_batch(side, 1);
    return unit == SECONDS ? 1 : 2 + (int)(batch_seconds / time_batch(side, 4));
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* It leaves the values sorted. */
static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, by_value);
    return values[count / 2];
}

static double figure_of(contender side, measure unit, int runs) {
    const double time = time_batch(side, runs);
    return unit_scales[unit] * (unit < MICROSECONDS ? side.amount / time : time);
}

void compare(const char *row, measure unit, contender ours, contender peer) {
    const int rounds = unit == SECONDS ? SLOW_ROUNDS : ROUNDS;
    const int our_runs = batch_size(ours, unit);
    const int peer_runs = batch_size(peer, unit);
    double mine[ROUNDS];
    double theirs[ROUNDS];
    double ratios[ROUNDS];
    for (int i = 0; i < rounds; i++) {
        mine[i] = figure_of(ours, unit, our_runs);
        theirs[i] = figure_of(peer, unit, peer_runs);
        ratios[i] = unit < MICROSECONDS ? mine[i] / theirs[i] : theirs[i] / mine[i];
    }
    const double ratio = median(ratios, rounds);
    printf("  %-44s | %9.3f %-7s | %.3f (%.3f to %.3f) | %9.3f | %s\n", row, median(mine, rounds),
           unit_names[unit], ratio, ratios[0], ratios[rounds - 1], median(theirs, rounds),
           peer.name);
}

void time_alone(const char *row, measure unit, contender ours) {
    const int runs = batch_size(ours, unit);
    double figures[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        figures[i] = figure_of(ours, unit, runs);
    printf("  %-44s | %9.3f %s\n", row, median(figures, ROUNDS), unit_names[unit]);
}

/* The variants take turns too, since a GPU's clock sags as it warms. */
contender fastest(size_t count, contender (*choose)(size_t variant)) {
    int runs[MOST_VARIANTS];
    double times[MOST_VARIANTS][TRIAL_ROUNDS];
    size_t best = 0;
    if (count == 0 || count > MOST_VARIANTS)
        abort();
    for (size_t i = 0; i < count; i++)
        runs[i] = batch_size(choose(i), MICROSECONDS);
    for (int round = 0; round < TRIAL_ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            times[i][round] = time_batch(choose(i), runs[i]);
    for (size_t i = 1; i < count; i++)
        if (median(times[i], TRIAL_ROUNDS) < median(times[best], TRIAL_ROUNDS))
            best = i;
    return choose(best);
}
