/* The bytes that running work touches. Of each byte, a stream keeps only its newest access of each
 * kind, so work that is never waited for takes no more room as it goes on. */
#include "stream.h"

typedef struct touched_page {
    map_entry address;
    struct touch *touches;
} touched_page;

typedef struct touch {
    page_part part;
    sim_work *work;
    touched_page *page;
    struct touch *next;          /* on its page */
    struct touch *older, *newer; /* in its stream */
} touch;

static address_map pages;

page_part cube__page_part(uintptr_t *begin, uintptr_t end, int kind) {
    page_part part = {.page = *begin / PAGE_BYTES * PAGE_BYTES, .kind = kind};
    const size_t last = end - part.page < PAGE_BYTES ? end - part.page : PAGE_BYTES;
    for (size_t at = *begin - part.page; at < last; at += 64 - at % 64)
        part.bytes[at / 64] = (last - at < 64 ? (1ULL << (last - at)) - 1 : UINT64_MAX) << at % 64;
    *begin = part.page + last;
    return part;
}

/* The address of the first byte that two parts of a page share, or 0. */
static uintptr_t first_shared(const page_part *a, const page_part *b) {
    for (size_t word = 0; word < PAGE_WORDS; word++)
        if (a->bytes[word] & b->bytes[word])
            return a->page + word * 64 + (size_t)__builtin_ctzll(a->bytes[word] & b->bytes[word]);
    return 0;
}

/* Says whether any bytes are left. */
static bool subtract(page_part *from, const page_part *taken) {
    uint64_t left = 0;
    for (size_t word = 0; word < PAGE_WORDS; word++)
        left |= from->bytes[word] &= ~taken->bytes[word];
    return left != 0;
}

static void erase(touch *gone) {
    sim_stream *stream = gone->work->stream;
    touched_page *holder = gone->page;
    touch **link = &holder->touches;
    while (*link != gone)
        link = &(*link)->next;
    *link = gone->next;
    *(gone->older ? &gone->older->newer : &stream->oldest) = gone->newer;
    *(gone->newer ? &gone->newer->older : &stream->newest) = gone->older;
    cube__work_let_go(gone->work);
    free(gone);
    if (holder->touches)
        return;
    cube__map_remove(&pages, &holder->address);
    free(holder);
}

static bool is_alike(const touch *old, const sim_work *work, const page_part *part) {
    return old->work->stream == work->stream && old->part.kind == part->kind &&
           old->part.pinned == part->pinned;
}

/* The work's touch of this kind on the part's page, which may be a new and empty one; or NULL. */
static touch *touch_for(sim_work *work, const page_part *part) {
    touched_page *holder = cube__map_find(&pages, part->page);
    for (touch *each = holder ? holder->touches : NULL; each && each->work == work;
         each = each->next)
        if (is_alike(each, work, part))
            return each;
    touch *added = malloc(sizeof *added);
    if (added && !holder && (holder = malloc(sizeof *holder))) {
        *holder = (touched_page){.address.key = part->page};
        cube__map_insert(&pages, &holder->address);
    }
    if (!added || !holder) {
        free(added);
        return NULL;
    }
    sim_stream *stream = work->stream;
    *added = (touch){*part, work, holder, holder->touches, stream->newest, NULL};
    *(stream->newest ? &stream->newest->newer : &stream->oldest) = added;
    work->references++;
    return holder->touches = stream->newest = added;
}

bool cube__footprint_add(sim_work *work, const page_part *part) {
    touch *own = touch_for(work, part);
    if (!own)
        return false;
    for (size_t word = 0; word < PAGE_WORDS; word++)
        own->part.bytes[word] |= part->bytes[word];
    for (touch *each = own->next, *next; each; each = next) {
        next = each->next;
        if (is_alike(each, work, part) && !subtract(&each->part, part))
            erase(each);
    }
    return true;
}

static const touch *touches_on(const page_part *part) {
    const touched_page *holder = cube__map_find(&pages, part->page);
    return holder ? holder->touches : NULL;
}

sim_clash cube__footprint_clash(const sim_stream *stream, const page_part *part, uint32_t kinds) {
    if (cube__streams_are_exposed())
        return (sim_clash){0};
    for (const touch *each = touches_on(part); each; each = each->next)
        if (kinds >> each->part.kind & 1 && !cube__stream_follows(stream, each->work) &&
            first_shared(&each->part, part))
            return (sim_clash){each->work, first_shared(&each->part, part)};
    return (sim_clash){0};
}

bool cube__footprint_is_earlier(const sim_stream *stream, const page_part *part, uint32_t kinds) {
    for (const touch *each = touches_on(part); each; each = each->next)
        if (kinds >> each->part.kind & 1 && each->work->stream == stream &&
            each->work->number == stream->earlier && first_shared(&each->part, part))
            return true;
    return false;
}

/* Gives the host back those of a copy's pinned bytes that no other copy is using. */
static void settle_pinned(const touch *done) {
    page_part own = done->part;
    for (const touch *each = done->page->touches; each; each = each->next)
        if (each != done && each->part.pinned)
            (void)subtract(&own, &each->part);
    for (size_t word = 0; word < PAGE_WORDS; word++) {
        for (uint64_t left = own.bytes[word]; left;) {
            const uint64_t rest = left & (left + (left & -left));
            cube__pinned_settle(own.page + word * 64 + (size_t)__builtin_ctzll(left),
                                (size_t)__builtin_popcountll(left ^ rest));
            left = rest;
        }
    }
}

void cube__footprint_end(sim_stream *stream, uint64_t work) {
    for (touch *each = stream->oldest, *newer; each && each->work->number <= work; each = newer) {
        newer = each->newer;
        if (each->part.pinned)
            settle_pinned(each);
        erase(each);
    }
}

void cube__footprint_free(const sim_stream *stream, const void *memory, size_t bytes) {
    for (const touched_page *holder; (holder = cube__map_at_least(&pages, (uintptr_t)memory)) &&
                                     holder->address.key - (uintptr_t)memory < bytes;) {
        const sim_work *work = holder->touches->work;
        if (!cube__stream_follows(stream, work) && !cube__streams_are_exposed())
            (void)cube__stream_fault(work->stream, CUBE_FAULT_UNORDERED, work->name,
                                     "the freeing of its memory");
        erase(holder->touches);
    }
}
