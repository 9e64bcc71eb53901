/* Graphs. The GPU captures its own stream, and for the host a graph is a list of steps. */
#include "graph.h"

#include <string.h>

#include "../core/float_mode.h"
#include "../launch/known.h"
#include "../tensor/slots.h"
#include "profile.h"
#include "queue.h"
#include "wait.h"

typedef enum step_kind { LAUNCH, COPY, ZEROS } step_kind;

typedef struct step {
    struct step *next;
    step_kind kind;
    size_t bytes;
    unsigned char contents[]; /* the used part of a launch_plan, or a transfer */
} step;

struct cube_graph {
    table_link link;
    void *on_device;
    step *steps;
    step **last;
    need **needs;
    size_t need_count;
    uint64_t needs_lost; /* the client's count when every need was last found alive */
    uint64_t unloads;    /* the same, for the process's count of unloaded libraries */
    bool uses_libraries;
    uint32_t first_kept; /* the slots whose memory it keeps, as in the client */
    bool incomplete;     /* the host ran out of memory during its capture */
};

static cube_status add_step(cube_graph *graph, step_kind kind, const void *contents, size_t bytes) {
    step *added = malloc(sizeof *added + bytes);
    if (!added) {
        graph->incomplete = true;
        return cube__out_of_memory();
    }
    *added = (step){.kind = kind, .bytes = bytes};
    memcpy(added->contents, contents, bytes);
    *graph->last = added;
    graph->last = &added->next;
    return CUBE_OK;
}

static bool records_steps(const cube_client *client) {
    return client->capture && !client->backend->queue->begin_capture;
}

static cube_status note_kernel(cube_client *client, const cube_kernel *kernel) {
    cube_graph *graph = client->capture;
    known_kernel *known;
    TRY(cube__know_kernel(client, kernel, &known));
    if (!known->origin.in_library)
        return CUBE_OK;
    cube__note_use(client, &known->need);
    if (known->need)
        known->need->kernel = kernel;
    graph->uses_libraries = true;
    return CUBE_OK;
}

cube_status cube__submit(cube_client *client, launch_plan *plan) {
    const size_t used = offsetof(launch_plan, arguments) + plan->kernel->argument_bytes;
    if (client->capture)
        TRY(note_kernel(client, plan->kernel));
    if (records_steps(client))
        return add_step(client->capture, LAUNCH, plan, used);
    if (!client->profile)
        return client->backend->launch(client, plan);
    TRY(cube__start_timing(client, plan->kernel));
    return cube__stop_timing(client, client->backend->launch(client, plan));
}

cube_status cube__submit_copy(cube_client *client, const transfer *piece) {
    if (records_steps(client))
        return add_step(client->capture, COPY, piece, sizeof *piece);
    return client->backend->queue->copy(client, piece);
}

void cube__note_zeros(cube_client *client, void *memory, size_t bytes) {
    const transfer whole = {.device = memory, .width = bytes};
    if (records_steps(client))
        (void)add_step(client->capture, ZEROS, &whole, sizeof whole);
}

/* The list doubles when its length is a power of two. */
static bool make_room_for_need(cube_graph *graph) {
    const size_t count = graph->need_count;
    need **needs =
        count & (count - 1) ? graph->needs : realloc(graph->needs, (2 * count + 1) * sizeof *needs);
    if (needs)
        graph->needs = needs;
    return needs != NULL;
}

void cube__note_use(cube_client *client, need **record) {
    cube_graph *graph = client->capture;
    if (!graph || (*record && (*record)->noted_in == client->captures))
        return;
    if (!*record && (*record = malloc(sizeof **record)))
        **record = (need){.holders = 1};
    if (!*record || !make_room_for_need(graph)) {
        graph->incomplete = true;
        return;
    }
    (*record)->holders++;
    (*record)->noted_in = client->captures;
    graph->needs[graph->need_count++] = *record;
}

static void recheck_kernels(cube_client *client, cube_graph *graph) {
    const uint64_t unloads = cube__count_unloads();
    for (size_t i = 0; graph->unloads != unloads && i < graph->need_count; i++)
        if (graph->needs[i]->kernel)
            (void)cube__recheck_kernel(client, graph->needs[i]->kernel);
    graph->unloads = unloads;
}

static cube_status check_needs(cube_client *client, cube_graph *graph) {
    if (graph->uses_libraries)
        recheck_kernels(client, graph);
    for (size_t i = 0; graph->needs_lost != client->needs_lost && i < graph->need_count; i++)
        if (*graph->needs[i]->loss)
            return FAIL(CUBE_ERROR_INVALID, "%s", graph->needs[i]->loss);
    graph->needs_lost = client->needs_lost;
    return CUBE_OK;
}

static void destroy(cube_client *client, void *thing) {
    cube_graph *graph = thing;
    if (graph->on_device)
        client->backend->queue->drop_graph(client, graph->on_device);
    cube__release_kept(client, graph->first_kept);
    for (size_t i = 0; i < graph->need_count; i++)
        cube__drop_need(&graph->needs[i]);
    for (step *each = graph->steps, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(graph->needs);
    free(graph);
}

/* The capture is over whatever happens. */
static cube_status end(cube_client *client, cube_graph **made) {
    const struct queue *queue = client->backend->queue;
    cube_graph *graph = client->capture;
    if (!graph)
        return FAIL(CUBE_ERROR_INVALID, "no capture has begun");
    client->capture = NULL;
    graph->first_kept = client->first_kept;
    client->first_kept = 0;
    cube_status status =
        queue->end_capture ? queue->end_capture(client, &graph->on_device) : CUBE_OK;
    if (status == CUBE_OK && graph->incomplete)
        status = cube__out_of_memory();
    if (status == CUBE_OK && !made)
        status = FAIL(CUBE_ERROR_INVALID, "the place for the graph is NULL");
    if (status != CUBE_OK) {
        destroy(client, graph);
        return status;
    }
    cube__table_add(&client->graphs, &graph->link, graph);
    *made = graph;
    return CUBE_OK;
}

cube_status cube_graph_end(cube_client *client, cube_graph **graph) {
    if (graph)
        *graph = NULL;
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, end(client, graph));
}

/* A graph that is not the client's is never read. */
static cube_status check_graph(const cube_client *client, const cube_graph *graph) {
    if (cube__table_find(&client->graphs, graph))
        return CUBE_OK;
    return FAIL(CUBE_ERROR_INVALID, "the graph is NULL, was freed, or belongs to another client");
}

static cube_status run_step(cube_client *client, const step *each) {
    static char zeros[1 << 16];
    launch_plan plan;
    transfer piece;
    memcpy(each->kind == LAUNCH ? (void *)&plan : &piece, each->contents, each->bytes);
    if (each->kind == LAUNCH)
        return client->backend->launch(client, &plan);
    if (each->kind == COPY)
        return client->backend->queue->copy(client, &piece);
    for (size_t done = 0; done < piece.width; done += sizeof zeros) {
        const size_t width = piece.width - done < sizeof zeros ? piece.width - done : sizeof zeros;
        TRY(client->backend->copy(client,
                                  &(transfer){false, zeros, piece.device + done, width, 1, 0}));
    }
    return CUBE_OK;
}

static cube_status run(cube_client *client, const cube_graph *graph) {
    for (const step *each = graph->steps; each; each = each->next)
        TRY(run_step(client, each));
    return graph->on_device ? client->backend->queue->replay(client, graph->on_device) : CUBE_OK;
}

static cube_status replay(cube_client *client, cube_graph *graph) {
    TRY(check_graph(client, graph));
    TRY(check_needs(client, graph));
    TRY(cube__start_timing(client, NULL));
    return cube__stop_timing(client, IN_DEFAULT_FLOAT_MODE(run(client, graph)));
}

cube_status cube_graph_replay(cube_client *client, cube_graph *graph) {
    TRY(cube__lock_uncaptured(client, __func__));
    TRY(cube__unlock(client, __func__, replay(client, graph)));
    return cube__sync_if_asked(client);
}

static cube_status free_graph(cube_client *client, cube_graph *graph) {
    TRY(check_graph(client, graph));
    destroy(client, cube__table_remove(&client->graphs, graph));
    return CUBE_OK;
}

cube_status cube_graph_free(cube_client *client, cube_graph *graph) {
    if (!graph)
        return CUBE_OK;
    TRY(cube__lock_uncaptured(client, __func__));
    return cube__unlock(client, __func__, free_graph(client, graph));
}

static void abandon_capture(cube_client *client) {
    if (client->capture)
        (void)end(client, &(cube_graph *){NULL});
}

static void free_all(cube_client *client) {
    cube__table_clear(&client->graphs, destroy, client);
}

static cube_status begin(cube_client *client) {
    const struct queue *queue = client->backend->queue;
    if (client->capture)
        return FAIL(CUBE_ERROR_INVALID, "a capture has begun already");
    TRY(cube__at_close(client, CLOSE_BEFORE_WAIT, abandon_capture));
    TRY(cube__at_close(client, CLOSE_WORK, free_all));
    TRY(cube__table_make_room(&client->graphs));
    cube_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return cube__out_of_memory();
    const cube_status status = queue->begin_capture ? queue->begin_capture(client) : CUBE_OK;
    if (status != CUBE_OK) {
        free(graph);
        return status;
    }
    graph->last = &graph->steps;
    graph->needs_lost = client->needs_lost;
    client->capturer = pthread_self();
    client->captures++;
    client->capture = graph;
    return CUBE_OK;
}

cube_status cube_graph_begin(cube_client *client) {
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, begin(client));
}
