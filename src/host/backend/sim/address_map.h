/* An ordered map from addresses to entries, which their owners embed and allocate. Each operation
 * takes logarithmic time. */
#ifndef CUBE_HOST_BACKEND_SIM_ADDRESS_MAP_H
#define CUBE_HOST_BACKEND_SIM_ADDRESS_MAP_H

#include <stdint.h>

typedef struct map_entry {
    uintptr_t key;
    struct map_entry *sides[2];
} map_entry;

/* Start it zeroed. */
typedef struct address_map {
    map_entry *root;
    uint64_t steps; /* entries visited, in all */
} address_map;

/* No two entries have one key. */
void cube__map_insert(address_map *map, map_entry *entry);
void cube__map_remove(address_map *map, const map_entry *entry);

/* The entry with this key, and the nearest with a key that is at most or at least it; or NULL. */
void *cube__map_find(address_map *map, uintptr_t key);
void *cube__map_at_most(address_map *map, uintptr_t key);
void *cube__map_at_least(address_map *map, uintptr_t key);

#endif
