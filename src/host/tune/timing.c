/* Running and timing rows, by the host's clock. */
#include <string.h>

#include "../core/clock.h"
#include "search.h"

enum { FEWEST_ROUNDS = 3, LARGEST_BATCH = 512 };

/* A batch lasts at least this long, so that the wait at its end counts for little. */
static const double batch_seconds = 1e-3;

/* A GPU's clocks drop while the host compares outputs. */
static const double gpu_warm_up_seconds = 0.025;
static const double default_seconds = 1;

cube_status cube__run_row(search *self, const candidate *trial, size_t runs, double *seconds) {
    const tune_call *call = self->call;
    cube_client *client = self->copies.client;
    cube_argument arguments[CUBE__MAX_PARAMETERS + 3];
    size_t count = call->launch.count;
    memcpy(arguments, self->copies.arguments, count * sizeof *arguments);
    cube__cut_parts(trial->instance, arguments, count);
    if (call->launch.types)
        arguments[count++] = cube__list(CUBE__ARGUMENT_TYPES, *call->launch.types);
    arguments[count++] = cube__list(CUBE__ARGUMENT_CONFIG, cube__config_of(trial->instance));
    arguments[count++] = cube_shared_bytes(trial->row.shared_bytes);

    const double start = cube__now();
    for (size_t run = 0; run < runs; run++)
        TRY(cube_launch_boxed(client, trial->kernel, trial->row.grid, arguments, count));
    TRY(cube_wait(client));
    *seconds = (cube__now() - start) / (double)runs;
    return CUBE_OK;
}

cube_status cube__drop_row(candidate *trial, cube_status status) {
    if (status == CUBE_ERROR_DEVICE_LOST)
        return FAIL(status, "row %s: %s", cube__config_text(trial->instance).chars,
                    cube_last_error());
    trial->verdict = status == CUBE_ERROR_FAULT ? CUBE_TUNE_FAULTED : CUBE_TUNE_REFUSED;
    trial->status = status;
    cube__append(&trial->reason, "%s", cube_last_error());
    return CUBE_OK;
}

/* Finds the size of each row's batch, which also warms it up. */
static cube_status size_batches(search *self) {
    const bool on_gpu = self->copies.client->info.backend == CUBE_BACKEND_CUDA ||
                        self->copies.client->info.backend == CUBE_BACKEND_OPENCL;
    TRY(cube__restore(&self->copies, GIVEN));
    const double warm = cube__now() + (on_gpu ? gpu_warm_up_seconds : 0);
    for (candidate *each = self->candidates; each < self->candidates + self->count; each++) {
        each->batch = 1;
        while (!each->verdict) {
            double seconds;
            TRY(cube__run_row(self, each, each->batch, &seconds));
            if (seconds * (double)each->batch < batch_seconds && each->batch < LARGEST_BATCH)
                each->batch *= 2;
            else if (cube__now() >= warm)
                break;
        }
    }
    return CUBE_OK;
}

/* In a batch each launch finds what the one before it left. A single launch gets fresh data. */
static cube_status take_sample(search *self, candidate *trial, size_t round, bool batched) {
    if (batched)
        return cube__run_row(self, trial, trial->batch, &trial->samples[round]);
    TRY(cube__restore(&self->copies, GIVEN));
    const cube_status status = cube__run_row(self, trial, 1, &trial->samples[round]);
    return status == CUBE_OK ? CUBE_OK : cube__drop_row(trial, status);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The rows take turns, so that a change in the machine's speed meets them all. */
static cube_status time_in_turns(search *self, bool batched) {
    const double allowed = self->call->options->seconds;
    const double deadline = cube__now() + (allowed > 0 ? allowed : default_seconds);
    candidate *const end = self->candidates + self->count;
    size_t rounds = 0;
    if (batched)
        TRY(size_batches(self));
    for (; rounds < FEWEST_ROUNDS || (rounds < MOST_ROUNDS && cube__now() < deadline); rounds++)
        for (candidate *each = self->candidates; each < end; each++)
            if (!each->verdict)
                TRY(take_sample(self, each, rounds, batched));
    for (candidate *each = self->candidates; each < end; each++) {
        qsort(each->samples, rounds, sizeof *each->samples, by_value);
        each->seconds = each->samples[(rounds - 1) / 2];
    }
    return CUBE_OK;
}

cube_status cube__time_rows(search *self) {
    /* The simulator's times say little, so those of the checked runs will do. */
    if (self->copies.client->info.backend == CUBE_BACKEND_SIM)
        return CUBE_OK;
    if (!self->call->options->workspaces) {
        const cube_status status = time_in_turns(self, true);
        if (status != CUBE_ERROR_FAULT)
            return status;
    }
    return time_in_turns(self, false);
}
