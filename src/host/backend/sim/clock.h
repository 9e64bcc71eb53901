/* Clocks: what a unit knows to have happened before it. A clock maps agents to times, and
 * (agent, t) says that everything the agent did before t is ordered. Clocks never change and share
 * their parts, so a lock that N units pass on costs N log N, not N squared. NULL is the empty one.
 */
#ifndef CUBE_HOST_BACKEND_SIM_CLOCK_H
#define CUBE_HOST_BACKEND_SIM_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sim_clock sim_clock;

/* Holds the memory of all clocks. Start it zeroed. If memory runs out, facts are lost. */
typedef struct clock_pool {
    struct clock_block *blocks;
    sim_clock *spare;
    bool exhausted;
} clock_pool;

/* The agent's time, or 0. */
uint32_t cube__clock_time(const sim_clock *known, uint64_t agent);

/* These replace *to, which holds a reference. */
void cube__clock_set(clock_pool *pool, sim_clock **to, sim_clock *from);
void cube__clock_join(clock_pool *pool, sim_clock **to, sim_clock *from);
void cube__clock_add(clock_pool *pool, sim_clock **to, uint64_t agent, uint32_t time);

/* Frees every clock at once. */
void cube__clock_reset(clock_pool *pool);

#endif
