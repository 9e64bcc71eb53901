/* Asynchronous copies. Each is made when it starts, but in the name of an engine, so that nothing
 * is ordered after it until a wait learns that the engine has finished. */
#include <cube/detail/abi/matmul_operand.h>
#include <string.h>

#include "sim.h"

enum { CHUNK_BYTES = 16, KEPT_BATCHES = CUBE__MAX_PENDING + 1 };

void cube__sim_commit(void *runtime, uint32_t which) {
    sim_unit *unit = runtime;
    sim_queue *queue = &unit->queues[which];
    queue->times[queue->committed++ % KEPT_BATCHES] = cube__sim_tick(unit);
}

void cube__sim_drain(void *runtime, uint32_t which, uint32_t pending) {
    sim_unit *unit = runtime;
    sim_queue *queue = &unit->queues[which];
    if (queue->committed <= queue->finished + pending)
        return;
    queue->finished = queue->committed - pending;
    cube__sim_finish(unit, &unit->known, cube__sim_engine(unit, which),
                     queue->times[(queue->finished - 1) % KEPT_BATCHES]);
}

void cube__sim_copy(void *runtime, const cube__access *to, const cube__access *from) {
    cube__sim_access_as(runtime, from, CUBE__COPIES);
    cube__sim_access_as(runtime, to, CUBE__COPIES);
}

void cube__sim_fence_async(void *runtime) {
    sim_unit *unit = runtime;
    cube__clock_set(&unit->sim->shadow.clocks, &unit->fenced, NULL);
    cube__sim_publish(unit, &unit->fenced);
    unit->fenced_at = unit->sim->now;
}

static uint32_t box_bytes(const cube__bulk *bulk) {
    return bulk->box.rows * bulk->box.columns * bulk->size;
}

/* The part of one of a box's rows that lies inside the tensor, and in *skipped the bytes before it.
 * Offsets are 32-bit, as on the GPU. */
static cube__access row_inside(const cube__bulk *bulk, uint32_t row, size_t *skipped) {

    cube__access inside = {bulk->site, bulk->name, bulk->data, bulk->size, 0, CUBE__READ, false};
    for (uint32_t axis = 1; axis < bulk->rank; axis++) {
        const int64_t at = (int64_t)(int32_t)bulk->at[axis] + (axis == 1 ? row : 0);
        if ((size_t)at >= bulk->shape[axis])
            return inside;
        inside.address += (size_t)at * bulk->strides[axis] * bulk->size;
    }
    const int64_t first = (int32_t)bulk->at[0], width = (int64_t)bulk->shape[0];
    const int64_t begin = first < 0 ? 0 : first;
    const int64_t end = first + bulk->box.columns < width ? first + bulk->box.columns : width;
    if (begin >= end)
        return inside;
    inside.address += begin * bulk->size;
    inside.count = (uint32_t)(end - begin);
    *skipped = (size_t)(begin - first) * bulk->size;
    return inside;
}

static void round_to_tf32(char *shared, size_t bytes) {
    for (float *each = (float *)(void *)shared; bytes > 0; bytes -= sizeof *each, each++)
        *each = cube__round_to_tf32(*each);
}

/* Rows of `panel` bytes are swizzled, and with 16 nothing moves. */
static void move_box(sim_unit *unit, const cube__bulk *bulk, char *shared, bool loads,
                     uint32_t engine, uint32_t panel) {
    const cube__access near = {bulk->site,
                               bulk->shared_name,
                               shared,
                               bulk->size,
                               box_bytes(bulk) / bulk->size,
                               loads ? CUBE__WRITE : CUBE__READ,
                               true};
    cube__sim_access_as(unit, &near, engine);
    if (loads)
        memset(shared, 0, box_bytes(bulk));
    for (uint32_t row = 0; row < bulk->box.rows; row++) {
        size_t skipped = 0;
        cube__access far = row_inside(bulk, row, &skipped);
        far.kind = loads ? CUBE__READ : CUBE__WRITE;
        cube__sim_access_as(unit, &far, loads ? engine : WRITE_ENGINE);
        const size_t bytes = (size_t)far.count * far.size;
        for (size_t done = 0; done < bytes; done += CHUNK_BYTES) {
            const size_t plain = (size_t)row * bulk->box.columns * bulk->size + skipped + done;
            char *const chunk = shared + (plain ^ (plain >> 3 & (panel - CHUNK_BYTES)));
            memcpy(loads ? chunk : far.address + done, loads ? far.address + done : chunk,
                   bytes - done < CHUNK_BYTES ? bytes - done : CHUNK_BYTES);
        }
    }
    if (bulk->box.form == CUBE__TF32_BOX)
        round_to_tf32(shared, box_bytes(bulk));
}

static uint32_t panel_of(const cube__bulk *bulk) {
    return bulk->box.form != CUBE__PLAIN_BOX ? CUBE__SWIZZLED_ROW : CHUNK_BYTES;
}

static void load_box(sim_unit *unit, const cube__bulk *bulk, cube_barrier barrier, uint32_t cubes,
                     uint32_t panel) {
    const uint32_t entry = (uint32_t)*barrier.cube__cell;
    const uint32_t engine = LOAD_ENGINES + entry;
    for (cubes = cubes ? cubes : 1U << cube__sim_cluster_pos(unit); cubes; cubes &= cubes - 1) {
        const uint32_t rank = (uint32_t)__builtin_ctz(cubes);
        sim_cube *cube = unit->cube->cluster[rank];
        move_box(unit, bulk, cube__sim_remote(unit, bulk->shared, rank), true, engine, panel);
        cube__sim_owe(cube, entry, cube__sim_now(unit, cube__sim_engine(unit, engine)), bulk->site,
                      bulk->shared_name);
        cube__sim_deliver(unit, cube, entry, box_bytes(bulk));
    }
}

void cube__sim_bulk_load(void *runtime, const cube__bulk *bulk, cube_barrier barrier,
                         uint32_t cubes) {
    load_box(runtime, bulk, barrier, cubes, panel_of(bulk));
}

void cube__sim_load_panel(sim_unit *unit, const cube__bulk *bulk, cube_barrier barrier,
                          uint32_t panel) {
    load_box(unit, bulk, barrier, 0, panel);
}

void cube__sim_bulk_store(void *runtime, const cube__bulk *bulk) {
    move_box(runtime, bulk, bulk->shared, false, CUBE__STORES, panel_of(bulk));
}
