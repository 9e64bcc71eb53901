/* Shadow memory: for each part of memory, the accesses of this launch that a later one could race
 * with. Functions that allocate give 0 or NULL when memory runs out. */
#ifndef CUBE_HOST_BACKEND_SIM_SHADOW_H
#define CUBE_HOST_BACKEND_SIM_SHADOW_H

#include <cube/detail/abi/abi.h>

#include "clock.h"

enum { PAGE_BYTES = 1024, SITE_SLOTS = 1 << 13, ACCESS_KINDS = CUBE__ATOMIC_WRITE + 1 };

/* A bit for each kind of access that one of this kind races with. */
static inline uint32_t cube__rivals_of(int kind) {
    static const uint8_t rivals[ACCESS_KINDS] = {
        [CUBE__READ] = 1 << CUBE__WRITE | 1 << CUBE__ATOMIC_WRITE,
        [CUBE__WRITE] = (1 << ACCESS_KINDS) - 1,
        [CUBE__ATOMIC_READ] = 1 << CUBE__WRITE,
        [CUBE__ATOMIC_WRITE] = 1 << CUBE__READ | 1 << CUBE__WRITE,
    };
    return rivals[kind];
}

/* One access, which some lanes of one plane made at one time and place. Records form lists, newest
 * first, and are named by their index; 0 ends a list. */
typedef struct record {
    uint32_t time;
    uint32_t plane; /* counted through the whole grid */
    uint32_t lanes;
    uint16_t site;
    uint16_t length; /* of the list from here on */
    uint32_t next;
} record;

/* One list for each kind of access. */
typedef struct cell {
    uint32_t lists[ACCESS_KINDS];
} cell;

/* A cell stands for 16 bytes, until a finer access splits all the cells of its page. */
typedef struct page {
    uintptr_t number;
    cell *cells;
    uint32_t shift;     /* a cell stands for 1 << shift bytes */
    uint64_t owner;     /* for shared memory: 1 + the cube whose accesses these are */
    uint8_t *unwritten; /* for global memory: a bit for each byte, or NULL if all are written */
    struct sim_atom **atoms; /* for each byte: the atomic element that starts there; or NULL */
} page;

/* Start it zeroed. */
typedef struct shadow {
    page *pages; /* a hash table */
    size_t page_count, page_capacity;
    record *records;
    uint32_t record_count, record_capacity, spare_record;
    cube__site *sites; /* a hash table that never moves its entries, so slots name them */
    size_t site_count;
    clock_pool clocks;
} shadow;

static inline size_t scatter(uint64_t key) {
    return key * 0x9e3779b97f4a7c15U >> 32;
}

/* The page of an address, which is good until the next call. A new one has no cells. */
page *cube__shadow_find_page(shadow *self, uintptr_t address);
static inline page *cube__shadow_page(shadow *self, uintptr_t address) {
    page *guess = &self->pages[scatter(address / PAGE_BYTES) & (self->page_capacity - 1)];
    return guess->number == address / PAGE_BYTES ? guess : cube__shadow_find_page(self, address);
}

/* Gives the page cells of at most 1 << shift bytes. */
bool cube__shadow_split(shadow *self, page *split, uint32_t shift);

/* Forgets the page's accesses. */
void cube__shadow_clear(shadow *self, page *stale);

/* A record to fill in. Making one moves the others. */
uint32_t cube__shadow_fresh_record(shadow *self);
static inline uint32_t cube__shadow_record(shadow *self) {
    const uint32_t spare = self->spare_record;
    if (!spare)
        return cube__shadow_fresh_record(self);
    self->spare_record = self->records[spare].next;
    return spare;
}

/* Frees a list's first record, and gives the rest. */
static inline uint32_t cube__shadow_pop(shadow *self, uint32_t list) {
    const uint32_t rest = self->records[list].next;
    self->records[list].next = self->spare_record;
    self->spare_record = list;
    return rest;
}

/* The slot of a site in `sites`. */
static inline uint16_t cube__shadow_site(shadow *self, const cube__site *site) {
    for (size_t at = (uintptr_t)site->file + 2 * (size_t)site->line;; at += 2) {
        const uint16_t place = (uint16_t)(at % SITE_SLOTS | 1U);
        cube__site *found = &self->sites[place];
        if (found->file == site->file && found->line == site->line)
            return place;
        if (!found->file) {
            *found = *site;
            return ++self->site_count < SITE_SLOTS / 2 ? place : 0;
        }
    }
}

/* Whether an access has been made at a site, which may be any bits. */
bool cube__shadow_has_site(const shadow *self, cube__site site);

/* These come before and after each launch. The second frees everything. */
bool cube__shadow_begin(shadow *self);
void cube__shadow_reset(shadow *self);

#endif
