/* Clocks: what a unit knows to have happened before it. A clock maps agents to times, and
 * (agent, t) says that everything the agent did before t is ordered. NULL is the empty one.
 *
 * Clocks never change their meaning, and share their parts. A clock is a tree, or else a union of
 * two clocks that were too unlike to merge cheaply. So a join takes bounded time, however many
 * units a lock has passed through. A union is flattened to a tree once searches have cost as much.
 */
#ifndef CUBE_HOST_BACKEND_SIM_CLOCK_H
#define CUBE_HOST_BACKEND_SIM_CLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sim_clock sim_clock;

/* Holds the memory of all clocks. Start it zeroed. If memory runs out, facts are lost. */
typedef struct clock_pool {
    struct clock_block *blocks;
    sim_clock *spare;
    bool exhausted;
    uint64_t steps;      /* nodes visited, in all */
    uint64_t step_limit; /* at which the merge that is under way gives up */
    int64_t credit;      /* steps of searching, less the price of flattening */
    int64_t price;       /* the credit that the next try at flattening waits for */
    uint64_t walk; /* counts searches and flattenings, which stamp the nodes that they reach */
    struct {
        uint32_t after;
        size_t done, most;
        sim_clock **found;
        size_t count, capacity;
    } search;
} clock_pool;

/* These replace *to, which holds a reference. */
void cube__clock_set(clock_pool *pool, sim_clock **to, sim_clock *from);
void cube__clock_join(clock_pool *pool, sim_clock **to, sim_clock *from);
void cube__clock_add(clock_pool *pool, sim_clock **to, uint64_t agent, uint32_t time);

/* A search gives, nearest first, the trees of some clocks that hold a time after the given one, and
 * then NULL. It may be dropped at any point, and no other call may come between. One that is not
 * thorough ends after a few steps. */
void cube__clock_search(clock_pool *pool, sim_clock *const *clocks, size_t count, uint32_t after,
                        bool thorough);
const sim_clock *cube__clock_next_tree(clock_pool *pool);

/* The agent's time in a tree, or 0. */
uint32_t cube__clock_time(const sim_clock *tree, uint64_t agent);

/* Frees every clock at once. */
void cube__clock_reset(clock_pool *pool);

#endif
