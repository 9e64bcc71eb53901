/* What streams need beside copies and barrier objects: the pool, tensor maps, and a watch on the
 * memory that they fetch. */
#include <string.h>

#include "sim.h"

/* What stands in a tensor map's place. */
typedef struct simulated_map {
    const cube__parameter *parameter;
    const packed_view *view;
    uint32_t bytes, rows;
} simulated_map;

/* With a seed, half the launches have no room to spare, as on a small GPU. */
void cube__sim_prepare_streams(simulator *sim, launch_plan *plan) {
    if (cube__has_pool(plan->kernel))
        sim->spare_pool = cube__sim_random_below(sim, 2) ? 0 : HOST_SHARED_BYTES;
    for (const cube__parameter *each = plan->kernel->parameters; each->name; each++) {
        if (!cube__is_streamed(each) || !cube__take_streamed(each, plan))
            continue;
        const packed_view *view = (const packed_view *)(void *)(plan->arguments + each->offset);
        cube__stream_maps *maps = (void *)(plan->arguments + each->details[CUBE__BOX_MAP]);
#define MAKE_MAP(name, bytes, rows) \
    memcpy(&maps->boxes[CUBE__##name##_BOX], &(simulated_map){each, view, bytes, rows}, \
           sizeof(simulated_map));
        CUBE__STREAM_BOXES(MAKE_MAP)
    }
}

/* The room is a Hopper GPU's, less the launch's own bytes and one grain for static memory. */
cube__simulated_pool *cube__sim_pool(void *runtime) {
    sim_unit *unit = runtime;
    const size_t taken = CUBE__ROUND_UP(unit->sim->plan->shared_bytes + 1, CUBE__POOL_GRAIN);
    const uint32_t room = taken < HOST_SHARED_BYTES ? (uint32_t)(HOST_SHARED_BYTES - taken) : 0;
    if (!unit->pool.start)
        unit->pool = (cube__simulated_pool){
            {0, 0, room, unit->sim->spare_pool}, unit->cube->arena + POOL_OFFSET, 0, 0};
    return &unit->pool;
}

void cube__sim_load_box(void *runtime, cube__site site, const char *name, const char *shared_name,
                        const cube__tensor_map *map, const uint32_t *at, char *shared,
                        cube_barrier barrier) {
    simulated_map box;
    memcpy(&box, map, sizeof box);
    const uint32_t size = (uint32_t)cube_dtype_size((cube_dtype)box.parameter->dtype);
    const uint32_t rank = box.parameter->rank;
    cube__bulk bulk = {.site = site,
                       .box = {map, box.rows, box.bytes / size, true},
                       .name = name,
                       .shared_name = shared_name,
                       .data = box.view->data,
                       .size = size,
                       .rank = rank};
    bulk.shared = shared;
    for (uint32_t inner = 0; inner < rank; inner++) {
        bulk.shape[inner] = box.view->sizes[rank - 1 - inner];
        bulk.strides[inner] = box.view->sizes[2 * rank - 1 - inner];
        bulk.at[inner] = at[inner];
    }
    cube__sim_load_panel(runtime, &bulk, barrier, box.bytes);
}

void cube__sim_copy_chunk(void *runtime, const cube__access *from, const char *name,
                          const cube__chunk *chunk) {
    const uint32_t size = chunk->size;
    const cube__access write = {from->site, name, chunk->to, size, 16 / size, CUBE__WRITE, true};
    cube__access read = *from;
    cube__sim_access_as(runtime, &write, CUBE__COPIES);
    memset(chunk->to, 0, 16);
    for (size_t i = chunk->low; i < chunk->high; i += read.count) {
        read.address = (char *)chunk->from + i * chunk->stride;
        read.count = chunk->stride == size ? chunk->high - chunk->low : 1;
        cube__sim_access_as(runtime, &read, CUBE__COPIES);
        memcpy(chunk->to + i * size, read.address, (size_t)read.count * size);
    }
}

uint32_t cube__sim_begin_watching(void *runtime) {
    const sim_unit *unit = runtime;
    return unit->cube->synced_at;
}

void cube__sim_watch(void *runtime, const cube__access *access, uint32_t since) {
    sim_unit *unit = runtime;
    unit->watched_since = since;
    cube__sim_access_as(unit, access, FETCH_ENGINE);
}

void cube__sim_stop_watching(void *runtime) {
    sim_unit *unit = runtime;
    cube__sim_finish(unit, &unit->known, cube__sim_engine(unit, FETCH_ENGINE),
                     cube__sim_tick(unit));
}
