/* The CPU backend. A launch runs on a pool of threads, and is done when it returns. */
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../core/environment.h"
#include "../../queue/profile.h"
#include "../../queue/queue.h"
#include "../shared/division.h"
#include "../shared/host_device.h"
#include "quota.h"
#include "thread_pool.h"

enum { MOST_THREADS = 1024, CHUNKS_PER_THREAD = 16 };

/* Large blocks are mapped, and a few freed ones are kept, to spare their page faults next time. */
enum { LARGE_BYTES = 1 << 20, HUGE_PAGE = 2 << 20, SMALL_ALIGNMENT = 256, KEPT_BLOCKS = 8 };

typedef struct block {
    void *memory;
    size_t bytes;
} block;

typedef struct cpu_device {
    pool *pool;
    const simd_level *simd;
    block kept[KEPT_BLOCKS];
    size_t next_kept;
} cpu_device;

static cube_status count_threads(const cube_client_desc *desc, uint32_t *threads) {
    cpu_set_t allowed;
    uint64_t count = desc->threads;
    if (count > MOST_THREADS)
        return FAIL(CUBE_ERROR_LIMIT, "%u threads are asked for, and the limit is %d",
                    desc->threads, MOST_THREADS);
    if (count == 0) {
        const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
        count = known ? (uint64_t)CPU_COUNT(&allowed) : MOST_THREADS / 4;
        const uint64_t quota = cube__cpu_quota("");
        count = quota < count ? quota : count;
        TRY(cube__read_setting("CUBE_THREADS", 1, MOST_THREADS, &count));
    }
    *threads = (uint32_t)count;
    return CUBE_OK;
}

static void read_model_name(char *name, size_t size) {
    char line[256];
    FILE *file = fopen("/proc/cpuinfo", "re");
    (void)snprintf(name, size, "CPU");
    while (file && fgets(line, sizeof line, file)) {
        const char *value = strstr(line, ": ");
        if (value && strncmp(line, "model name", strlen("model name")) == 0) {
            (void)snprintf(name, size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
            break;
        }
    }
    if (file)
        (void)fclose(file);
}

static cube_status cpu_open(cube_client *client, int ordinal, const cube_client_desc *desc) {
    (void)ordinal;
    cube_device_info *info = &client->info;
    cpu_device *device = client->device = calloc(1, sizeof *device);
    if (!device)
        return cube__out_of_memory();
    TRY(cube__choose_simd(&device->simd));
    TRY(count_threads(desc, &info->processors));
    cube__host_describe(info);
    cube__watch_divisions();
    info->backend = CUBE_BACKEND_CPU;
    info->features = CUBE_FEATURE_CPU | CUBE__USUAL_FEATURES;
    (void)snprintf(info->device, sizeof info->device, "cpu");
    (void)snprintf(info->isa, sizeof info->isa, "%s", device->simd->name);
    read_model_name(info->name, sizeof info->name);
    return cube__pool_create(&device->pool, info->processors);
}

static void drop_block(block *kept) {
    if (kept->memory)
        (void)munmap(kept->memory, kept->bytes);
    *kept = (block){0};
}

static void drop_kept_blocks(cpu_device *device) {
    for (size_t i = 0; i < KEPT_BLOCKS; i++)
        drop_block(&device->kept[i]);
}

static void cpu_close(cube_client *client) {
    cpu_device *device = client->device;
    cube__pool_destroy(device->pool);
    drop_kept_blocks(device);
    free(device);
}

static size_t mapped_size(size_t bytes) {
    return (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

static void *reuse_block(cpu_device *device, size_t bytes) {
    for (size_t i = 0; i < KEPT_BLOCKS; i++) {
        const block kept = device->kept[i];
        if (kept.bytes == mapped_size(bytes)) {
            device->kept[i] = (block){0};
            return kept.memory;
        }
    }
    return NULL;
}

static cube_status cpu_allocate(cube_client *client, size_t bytes, bool zeroed, void **memory) {
    if (bytes < LARGE_BYTES) {
        if (posix_memalign(memory, SMALL_ALIGNMENT, bytes) != 0)
            return CUBE_ERROR_MEMORY;
    } else if (!(*memory = reuse_block(client->device, bytes))) {
        /* The pool grows only after it has given back what it could not use. */
        drop_kept_blocks(client->device);
        *memory = mmap(NULL, mapped_size(bytes), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (*memory == MAP_FAILED)
            return CUBE_ERROR_MEMORY;
        (void)madvise(*memory, mapped_size(bytes), MADV_HUGEPAGE);
        return CUBE_OK;
    }
    if (zeroed)
        memset(*memory, 0, bytes);
    return CUBE_OK;
}

static void cpu_release(cube_client *client, void *memory, size_t bytes) {
    cpu_device *device = client->device;
    if (bytes < LARGE_BYTES) {
        free(memory);
        return;
    }
    block *kept = &device->kept[device->next_kept++ % KEPT_BLOCKS];
    drop_block(kept);
    *kept = (block){memory, mapped_size(bytes)};
}

static size_t cpu_pooled(cube_client *client, bool trim) {
    cpu_device *device = client->device;
    size_t bytes = 0;
    if (trim)
        drop_kept_blocks(device);
    for (size_t i = 0; i < KEPT_BLOCKS; i++)
        bytes += device->kept[i].bytes;
    return bytes;
}

static cube_status cpu_borrow(cube_client *client, void *memory, size_t bytes) {
    (void)client, (void)memory, (void)bytes;
    return CUBE_OK;
}

static cube_status cpu_accept(cube_client *client, const cube_kernel *kernel) {
    (void)client;
    if (kernel->flags & CUBE__SIMULATED)
        return FAIL(CUBE_ERROR_UNSUPPORTED, "it was built for the simulator, so it runs on sim and "
                                            "not on cpu; for cpu, compile it without CUBE_SIM");
    return CUBE_OK;
}

static cube_status cpu_launch(cube_client *client, launch_plan *plan) {
    const cpu_device *device = client->device;
    cube__entry *const *entries = plan->kernel->host;
    int simd = device->simd->entry;
    while (!entries[simd])
        simd--;
    if (plan->kernel->flags & CUBE__TILED)
        plan->units[0] = 1;
    job shared = {.plan = plan,
                  .entry = entries[simd],
                  .simd = device->simd,
                  .cube_count = cube__cube_count(plan),
                  .fault = &client->fault};
    shared.chunk = (shared.cube_count - 1) / client->info.processors / CHUNKS_PER_THREAD + 1;
    TRY(cube__pool_run(device->pool, &shared));
    if (shared.used_fibers)
        cube__note_fibers(client);
    return shared.out_of_memory
               ? FAIL(CUBE_ERROR_MEMORY, "the host has no room for the units' stacks")
               : CUBE_OK;
}

static void cpu_after_fork(cube_client *client) {
    cube__pool_forget_threads(((cpu_device *)client->device)->pool);
}

const backend cube__cpu_backend = {
    .open = cpu_open,
    .close = cpu_close,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .borrow = cpu_borrow,
    .copy = cube__host_copy,
    .accept = cpu_accept,
    .launch = cpu_launch,
    .finish = cube__host_finish,
    .pooled = cpu_pooled,
    .after_fork = cpu_after_fork,
    .queue = &cube__host_queue,
};
