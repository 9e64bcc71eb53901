/* A tree is a Patricia tree on the bits of its agents, highest first. Nodes count references. */
#include "clock.h"

#include <stdlib.h>

struct sim_clock {
    union {
        uint64_t prefix; /* the bits above `bit`, which all its agents share; a leaf's agent */
        sim_clock *next_spare;
    };
    uint64_t bit;        /* the one that tells the sides apart; 0 in a leaf; or UNION */
    sim_clock *sides[2]; /* a union that has been flattened has only the first, a tree */
    uint32_t time;       /* the latest in it */
    uint32_t references;
    uint64_t walk : 40;  /* the last that reached it */
    uint64_t block : 24; /* the number of the one that holds it */
};

#define UNION UINT64_MAX
#define LAST_WALK ((1ULL << 40) - 1)

/* A cheap merge follows a few paths from the root to a leaf. */
enum { BLOCK_NODES = 1024, CHEAP_MERGE_STEPS = 128, GLANCE_STEPS = 16 };

/* Flattening gets one step for every SHARE of searching, and may borrow ADVANCE times the last
 * search. */
enum { SHARE = 4, ADVANCE = 256 };

struct clock_block {
    struct clock_block *next;
    sim_clock nodes[BLOCK_NODES];
};

static sim_clock *keep(sim_clock *node) {
    if (node)
        node->references++;
    return node;
}

/* A spare node lets go of its sides when it is reused, so a long chain needs no recursion. */
static void drop(clock_pool *pool, sim_clock *node) {
    if (!node || --node->references > 0)
        return;
    node->next_spare = pool->spare;
    pool->spare = node;
}

static sim_clock *make(clock_pool *pool, sim_clock contents) {
    if (!pool->spare) {
        struct clock_block *block = calloc(1, sizeof *block);
        pool->exhausted = pool->exhausted || !block;
        if (!block)
            return NULL;
        block->next = pool->blocks;
        for (size_t i = 0; block->next && i < BLOCK_NODES; i++)
            block->nodes[i].block = block->next->nodes[0].block + 1;
        pool->blocks = block;
        for (size_t i = 0; i + 1 < BLOCK_NODES; i++)
            block->nodes[i].next_spare = &block->nodes[i + 1];
        pool->spare = block->nodes;
    }
    sim_clock *node = pool->spare;
    pool->spare = node->next_spare;
    drop(pool, node->sides[0]);
    drop(pool, node->sides[1]);
    contents.block = node->block;
    *node = contents;
    node->references = 1;
    return node;
}

/* It takes the references to its sides. */
static sim_clock *make_pair(clock_pool *pool, uint64_t prefix, uint64_t bit,
                            sim_clock *const *sides) {
    if (!sides[0] || !sides[1]) {
        drop(pool, sides[0]);
        drop(pool, sides[1]);
        return NULL;
    }
    const uint32_t time = sides[sides[1]->time > sides[0]->time]->time;
    return make(pool, (sim_clock){{prefix}, bit, {sides[0], sides[1]}, time, 0, 0, 0});
}

static bool is_union(const sim_clock *node) {
    return node->bit == UNION;
}

static sim_clock *simplest(sim_clock *node) {
    return node && is_union(node) && !node->sides[1] ? node->sides[0] : node;
}

static uint64_t above(uint64_t agent, uint64_t bit) {
    return agent & ~(2 * bit - 1);
}

uint32_t cube__clock_time(const sim_clock *tree, uint64_t agent) {
    while (tree->bit)
        tree = tree->sides[(agent & tree->bit) != 0];
    return tree->prefix == agent ? tree->time : 0;
}

/* Every merge picks the same one of two equal trees, so that clocks come to share their parts.
 * The choice does not depend on where the heap put the blocks, so a run's cost repeats. */
static sim_clock *either(sim_clock *a, sim_clock *b) {
    return (a->block == b->block ? a < b : a->block < b->block) ? a : b;
}

/* A branch like `a` with these sides, whose references it takes. It is `a` or `b` if it can be. */
static sim_clock *rebuild(clock_pool *pool, sim_clock *a, sim_clock *b, sim_clock *const *sides) {
    const bool is_a = a->sides[0] == sides[0] && a->sides[1] == sides[1];
    const bool is_b = a->bit == b->bit && b->sides[0] == sides[0] && b->sides[1] == sides[1];
    if (!is_a && !is_b)
        return make_pair(pool, a->prefix, a->bit, sides);
    drop(pool, sides[0]);
    drop(pool, sides[1]);
    return keep(is_a && is_b ? either(a, b) : is_a ? a : b);
}

static sim_clock *merge(clock_pool *pool, sim_clock *whole, sim_clock *part);

/* Of two different trees, where `a` is no narrower than `b`. */
// NOLINTNEXTLINE(misc-no-recursion): a tree is at most 64 deep
static sim_clock *merge_wider(clock_pool *pool, sim_clock *a, sim_clock *b, bool a_is_whole) {
    if (!a->bit && a->prefix == b->prefix)
        return keep(a->time == b->time ? either(a, b) : a->time > b->time ? a : b);

    sim_clock *sides[2];
    if (!a->bit || above(b->prefix, a->bit) != a->prefix) {
        const uint64_t bit = 1ULL << (63 - __builtin_clzll(a->prefix ^ b->prefix));
        sides[(a->prefix & bit) != 0] = keep(a);
        sides[(a->prefix & bit) == 0] = keep(b);
        return make_pair(pool, above(a->prefix, bit), bit, sides);
    }
    for (int side = 0; side < 2; side++) {
        sim_clock *within = ((b->prefix & a->bit) != 0) == side ? b : NULL;
        sim_clock *other = a->bit == b->bit ? b->sides[side] : within;
        sides[side] =
            a_is_whole ? merge(pool, a->sides[side], other) : merge(pool, other, a->sides[side]);
    }
    return rebuild(pool, a, b, sides);
}

/* Of two trees, or NULL at the pool's limit of steps. What this walk has merged is in `whole`. */
// NOLINTNEXTLINE(misc-no-recursion): a tree is at most 64 deep
static sim_clock *merge(clock_pool *pool, sim_clock *whole, sim_clock *part) {
    if (!whole || !part || whole == part || part->walk == pool->walk)
        return keep(whole ? whole : part);
    if (++pool->steps > pool->step_limit)
        return NULL;
    sim_clock *merged = whole->bit < part->bit ? merge_wider(pool, part, whole, false)
                                               : merge_wider(pool, whole, part, true);
    part->walk = pool->walk & LAST_WALK;
    return merged;
}

static bool has_side(const sim_clock *node, const sim_clock *side) {
    return is_union(node) && (simplest(node->sides[0]) == side || simplest(node->sides[1]) == side);
}

static sim_clock *join(clock_pool *pool, sim_clock *a, sim_clock *b) {
    if (!b || a == b || (a && has_side(a, b)))
        return keep(a);
    if (!a || has_side(b, a))
        return keep(b);
    pool->walk++;
    pool->step_limit = ++pool->steps + CHEAP_MERGE_STEPS;
    sim_clock *merged = is_union(a) || is_union(b) ? NULL : merge(pool, a, b);
    return merged ? merged : make_pair(pool, 0, UNION, (sim_clock *[]){keep(a), keep(b)});
}

void cube__clock_set(clock_pool *pool, sim_clock **to, sim_clock *from) {
    sim_clock *old = *to;
    *to = keep(from);
    drop(pool, old);
}

void cube__clock_join(clock_pool *pool, sim_clock **to, sim_clock *from) {
    sim_clock *old = *to;
    *to = join(pool, simplest(old), simplest(from));
    drop(pool, old);
}

void cube__clock_add(clock_pool *pool, sim_clock **to, uint64_t agent, uint32_t time) {
    const sim_clock *old = simplest(*to);
    if (time == 0 || (old && !is_union(old) && cube__clock_time(old, agent) >= time))
        return;
    sim_clock *leaf = make(pool, (sim_clock){.prefix = agent, .time = time});
    cube__clock_join(pool, to, leaf);
    drop(pool, leaf);
}

static void reach(clock_pool *pool, sim_clock *node) {
    node = simplest(node);
    if (!node || node->time <= pool->search.after || node->walk == pool->walk)
        return;
    if (is_union(node))
        node->walk = pool->walk & LAST_WALK;
    if (pool->search.count == pool->search.capacity) {
        const size_t capacity = 2 * pool->search.capacity + 64;
        sim_clock **grown = realloc(pool->search.found, capacity * sizeof(sim_clock *));
        pool->exhausted = pool->exhausted || !grown;
        if (!grown)
            return;
        pool->search.found = grown;
        pool->search.capacity = capacity;
    }
    pool->search.found[pool->search.count++] = node;
}

static void begin_walk(clock_pool *pool, uint32_t after, size_t most) {
    pool->walk++;
    pool->search.after = after;
    pool->search.most = most;
    pool->search.done = pool->search.count = 0;
}

static sim_clock *next_tree(clock_pool *pool) {
    while (pool->search.done < pool->search.count && pool->search.done < pool->search.most) {
        sim_clock *node = pool->search.found[pool->search.done++];
        pool->steps++;
        if (!is_union(node))
            return node;
        reach(pool, node->sides[1]);
        reach(pool, node->sides[0]);
    }
    return NULL;
}

/* A try that runs out of steps makes the next wait until it can go twice as far. */
static void flatten(clock_pool *pool, sim_clock *root, uint64_t budget) {
    const uint64_t before = pool->steps;
    sim_clock *whole = NULL;
    pool->step_limit = before + budget;
    begin_walk(pool, 0, budget + 1);
    reach(pool, root);
    for (sim_clock *tree; pool->steps <= pool->step_limit && (tree = next_tree(pool));) {
        sim_clock *old = whole;
        whole = merge(pool, old, tree);
        drop(pool, old);
    }
    const bool done = pool->steps <= pool->step_limit && !pool->exhausted;
    pool->credit -= SHARE * (int64_t)(pool->steps - before);
    pool->price = done ? 0 : 2 * SHARE * (int64_t)budget;
    if (!done) {
        drop(pool, whole);
        return;
    }
    drop(pool, root->sides[0]);
    drop(pool, root->sides[1]);
    root->sides[0] = whole;
    root->sides[1] = NULL;
}

void cube__clock_search(clock_pool *pool, sim_clock *const *clocks, size_t count, uint32_t after,
                        bool thorough) {
    const size_t last_search = pool->search.done;
    pool->credit += (int64_t)last_search;
    for (size_t i = 0; i < count && pool->credit > pool->price; i++)
        if (clocks[i] && clocks[i]->time > after && is_union(simplest(clocks[i])))
            flatten(pool, clocks[i], (uint64_t)pool->credit / SHARE + ADVANCE * last_search);
    begin_walk(pool, after, thorough ? SIZE_MAX : GLANCE_STEPS);
    for (size_t i = 0; i < count; i++)
        reach(pool, clocks[i]);
}

const sim_clock *cube__clock_next_tree(clock_pool *pool) {
    return next_tree(pool);
}

void cube__clock_reset(clock_pool *pool) {
    while (pool->blocks) {
        struct clock_block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
    free(pool->search.found);
    *pool = (clock_pool){0};
}
