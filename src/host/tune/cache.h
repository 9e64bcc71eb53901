/* Remembered answers: in the client's table, and in a file that processes share. */
#ifndef CUBE_HOST_TUNE_CACHE_H
#define CUBE_HOST_TUNE_CACHE_H

#include "tune.h"

static inline uint64_t cube__mix(uint64_t hash, uint64_t word) {
    const __uint128_t product =
        (__uint128_t)(hash ^ word ^ 0xa0761d6478bd642fU) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* shape_class.c. A hash of all in the call, but the kernel and the device, that may change the
 * answer. */
cube_status cube__classify(const tune_call *call, uint64_t *shape_class);

/* build_id.c. A hash of the program or library that holds the kernel, or 0 if none does. */
uint64_t cube__build_of(const cube_kernel *kernel);

/* How many libraries the process has unloaded. Until that changes, an address keeps its build. */
uint64_t cube__count_unloads(void);

/* cache.c. The first gives the answer's source, or 0 if there is none. An answer that cannot be
 * kept is no error: it is measured again. */
cube_tune_source cube__recall(const tune_call *call, uint64_t shape_class, answer *found);
void cube__remember(const tune_call *call, uint64_t shape_class, uint64_t build, answer winner);

/* cache_file.c. One line of the file. */
typedef struct file_entry {
    uint64_t key;
    uint64_t nanoseconds;
    cube_shape config;
} file_entry;

bool cube__read_entry(uint64_t key, file_entry *entry);
void cube__write_entry(const file_entry *entry, const char *kernel_name);

#endif
