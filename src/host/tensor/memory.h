/* From a tensor to its memory. */
#ifndef CUBE_HOST_TENSOR_MEMORY_H
#define CUBE_HOST_TENSOR_MEMORY_H

#include "../core/client.h"
#include "view.h"

/* Where a tensor's elements lie. Both ends are null when it has none. */
typedef struct region {
    const cube_tensor *tensor;
    char *begin;
    char *end;
    size_t element_bytes;
} region;

/* With the lock held: checks that the tensor is sound, live, the client's and inside its memory. */
cube_status cube__resolve(cube_client *client, const cube_tensor *tensor, region *found);

/* Whether two regions may share a byte, and whether one may reach an element twice. Each is exact
 * unless the strides are so tangled that the search gives up, and then says yes. */
bool cube__overlap(const region *a, const region *b);
bool cube__repeats(const cube_tensor *tensor);

#endif
