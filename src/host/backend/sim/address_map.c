/* A treap: a search tree by key, and a heap by a hash of the key. */
#include "address_map.h"

#include <stddef.h>

static uint64_t priority(const map_entry *entry) {
    uint64_t bits = entry->key * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    return (bits ^ bits >> 27) * 0x94d049bb133111ebU;
}

void cube__map_insert(address_map *map, map_entry *entry) {
    const uint64_t own = priority(entry);
    map_entry **link = &map->root;
    for (; *link && priority(*link) > own; map->steps++)
        link = &(*link)->sides[entry->key > (*link)->key];

    /* What was there splits into the entry's two sides. */
    map_entry **ends[2] = {&entry->sides[0], &entry->sides[1]};
    for (map_entry *rest = *link; rest; map->steps++) {
        const int side = rest->key > entry->key;
        *ends[side] = rest;
        ends[side] = &rest->sides[!side];
        rest = rest->sides[!side];
    }
    *ends[0] = *ends[1] = NULL;
    *link = entry;
}

void cube__map_remove(address_map *map, const map_entry *entry) {
    map_entry **link = &map->root;
    for (; *link != entry; map->steps++)
        link = &(*link)->sides[entry->key > (*link)->key];
    map_entry *rest[2] = {entry->sides[0], entry->sides[1]};
    for (; rest[0] && rest[1]; map->steps++) {
        const int side = priority(rest[1]) > priority(rest[0]);
        *link = rest[side];
        link = &rest[side]->sides[!side];
        rest[side] = *link;
    }
    *link = rest[0] ? rest[0] : rest[1];
}

static map_entry *nearest(address_map *map, uintptr_t key, int side) {
    map_entry *best = NULL;
    for (map_entry *at = map->root; at; at = at->sides[key > at->key]) {
        map->steps++;
        if (at->key == key)
            return at;
        if ((at->key > key) == side)
            best = at;
    }
    return best;
}

void *cube__map_at_most(address_map *map, uintptr_t key) {
    return nearest(map, key, 0);
}

void *cube__map_at_least(address_map *map, uintptr_t key) {
    return nearest(map, key, 1);
}

void *cube__map_find(address_map *map, uintptr_t key) {
    map_entry *found = nearest(map, key, 0);
    return found && found->key == key ? found : NULL;
}
