/* A hash table of things by an address, which is never read. Each thing starts with its link. */
#ifndef CUBE_HOST_CORE_TABLE_H
#define CUBE_HOST_CORE_TABLE_H

#include <cube/client.h>

typedef struct table_link {
    struct table_link *next;
    const void *key;
} table_link;

/* Zero is an empty table. */
typedef struct address_table {
    table_link **buckets;
    size_t bucket_count;
    size_t count;
} address_table;

/* Adding cannot fail once room has been made for it. */
cube_status cube__table_make_room(address_table *self);
void cube__table_add(address_table *self, table_link *link, const void *key);

/* These give the thing, or null if the key is absent. */
void *cube__table_find(const address_table *self, const void *key);
void *cube__table_remove(address_table *self, const void *key);

/* Hands each thing to `drop`, and leaves the table empty. */
void cube__table_clear(address_table *self, void (*drop)(cube_client *, void *thing),
                       cube_client *client);

#endif
