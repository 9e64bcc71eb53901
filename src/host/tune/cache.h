/* Remembered answers: in the client's table, and in a file that processes share. */
#ifndef CUBE_HOST_TUNE_CACHE_H
#define CUBE_HOST_TUNE_CACHE_H

#include "../core/hash.h"
#include "../launch/origin.h"
#include "tune.h"

/* shape_class.c. A hash of all in the call, but the kernel and the device, that may change the
 * answer. */
cube_status cube__classify(const tune_call *call, uint64_t *shape_class);

/* cache.c. The first gives the answer's source, or 0 if there is none. An answer that cannot be
 * kept is no error: it is measured again. */
cube_tune_source cube__recall(const tune_call *call, uint64_t shape_class, answer *found);
void cube__remember(const tune_call *call, uint64_t shape_class, code_origin origin, answer winner);

/* cache_file.c. One line of the file. */
typedef struct file_entry {
    uint64_t key;
    uint64_t nanoseconds;
    cube_shape config;
} file_entry;

bool cube__read_entry(uint64_t key, file_entry *entry);
void cube__write_entry(const file_entry *entry, const char *kernel_name);

/* Which config of a space won. Its own build's answer then says whether that still holds. */
bool cube__recall_row(const tune_call *given, uint64_t space_class, size_t *row);
void cube__remember_row(const tune_call *given, uint64_t space_class, size_t row);

#endif
