#include "table.h"

#include "error.h"

/* The count of buckets is odd, so evenly spaced addresses spread over them. Neighbours in memory
 * get neighbouring buckets, which keeps a large table in the cache. */
static table_link **bucket_of(const address_table *self, const void *key) {
    enum { MALLOC_ALIGNMENT = 16 };
    return &self->buckets[(uintptr_t)key / MALLOC_ALIGNMENT % self->bucket_count];
}

void cube__table_add(address_table *self, table_link *link, const void *key) {
    table_link **bucket = bucket_of(self, key);
    *link = (table_link){*bucket, key};
    *bucket = link;
    self->count++;
}

cube_status cube__table_make_room(address_table *self) {
    enum { FEWEST_BUCKETS = 31 };
    if (self->count < self->bucket_count)
        return CUBE_OK;
    address_table grown = {.bucket_count = self->count ? 2 * self->count + 1 : FEWEST_BUCKETS};
    if (!(grown.buckets = calloc(grown.bucket_count, sizeof *grown.buckets)))
        return cube__out_of_memory();
    for (size_t at = 0; at < self->bucket_count; at++)
        for (table_link *link = self->buckets[at], *next; link; link = next) {
            next = link->next;
            cube__table_add(&grown, link, link->key);
        }
    free(self->buckets);
    *self = grown;
    return CUBE_OK;
}

static table_link **pointer_to(const address_table *self, const void *key) {
    table_link **pointer = bucket_of(self, key);
    while (*pointer && (*pointer)->key != key)
        pointer = &(*pointer)->next;
    return pointer;
}

void *cube__table_find(const address_table *self, const void *key) {
    return self->count ? *pointer_to(self, key) : NULL;
}

void *cube__table_remove(address_table *self, const void *key) {
    table_link *link = cube__table_find(self, key);
    if (link) {
        *pointer_to(self, key) = link->next;
        self->count--;
    }
    return link;
}

void cube__table_clear(address_table *self, void (*drop)(cube_client *, void *thing),
                       cube_client *client) {
    const address_table old = *self;
    *self = (address_table){0};
    for (size_t at = 0; at < old.bucket_count; at++)
        for (table_link *link = old.buckets[at], *next; link; link = next) {
            next = link->next;
            drop(client, link);
        }
    free(old.buckets);
}
