/* A clock is a Patricia tree on the bits of its agents, highest first, with counted references. */
#include "clock.h"

#include <stdlib.h>

struct sim_clock {
    uint64_t prefix; /* the bits above `bit`, which all its agents share; a leaf's agent */
    uint64_t bit;    /* the one that tells the sides apart, or 0 in a leaf */
    sim_clock *sides[2];
    uint32_t time;
    uint32_t references;
};

enum { BLOCK_NODES = 1024 };

struct clock_block {
    struct clock_block *next;
    sim_clock nodes[BLOCK_NODES];
};

static sim_clock *keep(sim_clock *node) {
    if (node)
        node->references++;
    return node;
}

// NOLINTNEXTLINE(misc-no-recursion): a tree is at most 64 deep
static void drop(clock_pool *pool, sim_clock *node) {
    if (!node || --node->references > 0)
        return;
    drop(pool, node->sides[0]);
    drop(pool, node->sides[1]);
    node->sides[0] = pool->spare;
    pool->spare = node;
}

static sim_clock *make(clock_pool *pool, sim_clock contents) {
    if (!pool->spare) {
        struct clock_block *block = malloc(sizeof *block);
        pool->exhausted = pool->exhausted || !block;
        if (!block)
            return NULL;
        block->next = pool->blocks;
        pool->blocks = block;
        for (size_t i = 0; i < BLOCK_NODES; i++)
            block->nodes[i].sides[0] = i + 1 < BLOCK_NODES ? &block->nodes[i + 1] : NULL;
        pool->spare = block->nodes;
    }
    sim_clock *node = pool->spare;
    pool->spare = node->sides[0];
    *node = contents;
    node->references = 1;
    return node;
}

static uint64_t above(uint64_t agent, uint64_t bit) {
    return agent & ~(2 * bit - 1);
}

uint32_t cube__clock_time(const sim_clock *known, uint64_t agent) {
    while (known && known->bit)
        known = known->sides[(agent & known->bit) != 0];
    return known && known->prefix == agent ? known->time : 0;
}

/* A branch like `a` with these sides, whose references it takes. It is `a` or `b` if it can be. */
static sim_clock *rebuild(clock_pool *pool, sim_clock *a, sim_clock *b, sim_clock *const *sides) {
    sim_clock *same = a->sides[0] == sides[0] && a->sides[1] == sides[1]   ? a
                      : b->sides[0] == sides[0] && b->sides[1] == sides[1] ? b
                                                                           : NULL;
    if (!same)
        return make(pool, (sim_clock){a->prefix, a->bit, {sides[0], sides[1]}, 0, 0});
    drop(pool, sides[0]);
    drop(pool, sides[1]);
    return keep(same);
}

// NOLINTNEXTLINE(misc-no-recursion): a tree is at most 64 deep
static sim_clock *merge(clock_pool *pool, sim_clock *a, sim_clock *b) {
    if (!a || !b || a == b)
        return keep(a ? a : b);
    if (a->bit < b->bit)
        return merge(pool, b, a);
    if (!a->bit && a->prefix == b->prefix)
        return keep(a->time > b->time ? a : b);

    sim_clock *sides[2];
    if (!a->bit || above(b->prefix, a->bit) != a->prefix) {
        const uint64_t bit = 1ULL << (63 - __builtin_clzll(a->prefix ^ b->prefix));
        sides[(a->prefix & bit) != 0] = keep(a);
        sides[(a->prefix & bit) == 0] = keep(b);
        return make(pool, (sim_clock){above(a->prefix, bit), bit, {sides[0], sides[1]}, 0, 0});
    }
    for (int side = 0; side < 2; side++) {
        sim_clock *within = ((b->prefix & a->bit) != 0) == side ? b : NULL;
        sides[side] = merge(pool, a->sides[side], a->bit == b->bit ? b->sides[side] : within);
    }
    return rebuild(pool, a, b, sides);
}

void cube__clock_set(clock_pool *pool, sim_clock **to, sim_clock *from) {
    sim_clock *old = *to;
    *to = keep(from);
    drop(pool, old);
}

void cube__clock_join(clock_pool *pool, sim_clock **to, sim_clock *from) {
    sim_clock *old = *to;
    *to = merge(pool, old, from);
    drop(pool, old);
}

void cube__clock_add(clock_pool *pool, sim_clock **to, uint64_t agent, uint32_t time) {
    if (time == 0 || cube__clock_time(*to, agent) >= time)
        return;
    sim_clock *leaf = make(pool, (sim_clock){.prefix = agent, .time = time});
    cube__clock_join(pool, to, leaf);
    drop(pool, leaf);
}

void cube__clock_reset(clock_pool *pool) {
    while (pool->blocks) {
        struct clock_block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
    *pool = (clock_pool){0};
}
