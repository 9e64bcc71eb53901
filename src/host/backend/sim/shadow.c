#include "shadow.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_RECORDS = 1 << 18 };

/* The page's entry, or the empty one where it would go. Page 0 holds no memory. */
static page *entry_for(page *table, size_t capacity, uintptr_t number) {
    size_t at = scatter(number) & (capacity - 1);
    while (table[at].number && table[at].number != number)
        at = (at + 1) & (capacity - 1);
    return &table[at];
}

static bool grow_pages(shadow *self) {
    const size_t capacity = self->page_capacity ? 2 * self->page_capacity : 64;
    page *table = calloc(capacity, sizeof *table);
    if (!table)
        return false;
    for (size_t i = 0; i < self->page_capacity; i++)
        if (self->pages[i].number)
            *entry_for(table, capacity, self->pages[i].number) = self->pages[i];
    free(self->pages);
    self->pages = table;
    self->page_capacity = capacity;
    return true;
}

page *cube__shadow_find_page(shadow *self, uintptr_t address) {
    if (2 * self->page_count >= self->page_capacity && !grow_pages(self))
        return NULL;
    page *found = entry_for(self->pages, self->page_capacity, address / PAGE_BYTES);
    if (!found->number) {
        found->number = address / PAGE_BYTES;
        self->page_count++;
    }
    return found;
}

uint32_t cube__shadow_fresh_record(shadow *self) {
    if (self->record_count + 1 >= self->record_capacity) {
        const size_t capacity = 2 * (size_t)self->record_capacity + 1024;
        record *grown =
            capacity < UINT32_MAX ? realloc(self->records, capacity * sizeof *grown) : NULL;
        if (!grown)
            return 0;
        /* Page faults would otherwise be a quarter of a large launch's time. */
        const size_t skew = (uintptr_t)grown % (size_t)getpagesize();
        if (capacity > HUGE_RECORDS)
            (void)madvise((char *)grown - skew, capacity * sizeof *grown + skew, MADV_HUGEPAGE);
        grown[0] = (record){0};
        self->records = grown;
        self->record_capacity = (uint32_t)capacity;
    }
    return ++self->record_count;
}

// NOLINTNEXTLINE(misc-no-recursion): lists are short
static bool copy_list(shadow *self, uint32_t *to, uint32_t from) {
    if (!from)
        return true;
    record first = self->records[from];
    if (!copy_list(self, &first.next, first.next) || !(*to = cube__shadow_record(self)))
        return false;
    self->records[*to] = first;
    return true;
}

bool cube__shadow_split(shadow *self, page *split, uint32_t shift) {
    const size_t count = PAGE_BYTES >> shift;
    cell *cells = calloc(count, sizeof *cells);
    bool copied = cells != NULL;
    for (size_t i = 0; copied && split->cells && i < count; i++) {
        const cell *whole = &split->cells[i << shift >> split->shift];
        if ((i << shift) % (1U << split->shift) == 0)
            cells[i] = *whole;
        else
            for (int kind = 0; kind < ACCESS_KINDS; kind++)
                copied = copied && copy_list(self, &cells[i].lists[kind], whole->lists[kind]);
    }
    free(split->cells);
    split->cells = cells;
    split->shift = shift;
    return copied;
}

void cube__shadow_clear(shadow *self, page *stale) {
    for (size_t i = 0; stale->cells && i < (size_t)PAGE_BYTES >> stale->shift; i++)
        for (int kind = 0; kind < ACCESS_KINDS; kind++)
            for (uint32_t *list = &stale->cells[i].lists[kind]; *list;)
                *list = cube__shadow_pop(self, *list);
}

bool cube__shadow_has_site(const shadow *self, cube__site site) {
    for (size_t slot = 0; site.file && slot < SITE_SLOTS; slot++)
        if (self->sites[slot].file == site.file && self->sites[slot].line == site.line)
            return true;
    return false;
}

bool cube__shadow_begin(shadow *self) {
    self->sites = calloc(SITE_SLOTS, sizeof *self->sites);
    return self->sites && grow_pages(self);
}

void cube__shadow_reset(shadow *self) {
    for (size_t i = 0; i < self->page_capacity; i++) {
        free(self->pages[i].cells);
        for (size_t byte = 0; self->pages[i].atoms && byte < PAGE_BYTES; byte++)
            free(self->pages[i].atoms[byte]);
        free(self->pages[i].atoms);
    }
    free(self->pages);
    free(self->records);
    free(self->sites);
    cube__clock_reset(&self->clocks);
    *self = (shadow){0};
}
