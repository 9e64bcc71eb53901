/* Graphs. The GPU captures its own stream, and for the host a graph is a list of steps. */
#include "graph.h"

#include <string.h>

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
    cube_graph *next;
    void *on_device;
    step *steps;
    step **last;
    uintptr_t *uses;
    size_t use_count;
    text freed;      /* something that it needs, or "" */
    bool incomplete; /* the host ran out of memory during its capture */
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

cube_status cube__submit(cube_client *client, launch_plan *plan) {
    const size_t used = offsetof(launch_plan, arguments) + plan->kernel->argument_bytes;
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
void cube__note_use(cube_client *client, uintptr_t key) {
    cube_graph *graph = client->capture;
    if (!graph)
        return;
    const size_t count = graph->use_count;
    uintptr_t *uses =
        count & (count - 1) ? graph->uses : realloc(graph->uses, (2 * count + 1) * sizeof *uses);
    graph->incomplete = graph->incomplete || !uses;
    if (uses) {
        graph->uses = uses;
        uses[graph->use_count++] = key;
    }
}

void cube__break_graphs(cube_client *client, uintptr_t key, const char *what_was_freed) {
    for (cube_graph *graph = client->graphs; graph; graph = graph->next)
        for (size_t i = 0; i < graph->use_count && !*graph->freed.chars; i++)
            if (graph->uses[i] == key)
                cube__append(&graph->freed, "%s", what_was_freed);
}

static void destroy(cube_client *client, cube_graph *graph) {
    if (graph->on_device)
        client->backend->queue->drop_graph(graph->on_device);
    cube__release_held_by(client, graph);
    for (step *each = graph->steps, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(graph->uses);
    free(graph);
}

/* The capture is over whatever happens. */
static cube_status end(cube_client *client, cube_graph **made) {
    const struct queue *queue = client->backend->queue;
    cube_graph *graph = client->capture;
    if (!graph)
        return FAIL(CUBE_ERROR_INVALID, "no capture has begun");
    client->capture = NULL;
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
    graph->next = client->graphs;
    *made = client->graphs = graph;
    return CUBE_OK;
}

cube_status cube_graph_end(cube_client *client, cube_graph **graph) {
    if (graph)
        *graph = NULL;
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, end(client, graph));
}

/* A graph that is not the client's is never read. */
static cube_status find_link(cube_client *client, const cube_graph *graph, cube_graph ***link) {
    for (*link = &client->graphs; **link; *link = &(**link)->next)
        if (**link == graph)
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

static cube_status replay(cube_client *client, const cube_graph *graph) {
    cube_graph **link;
    TRY(find_link(client, graph, &link));
    if (*graph->freed.chars)
        return FAIL(CUBE_ERROR_INVALID, "%s that the graph uses has been freed",
                    graph->freed.chars);
    TRY(cube__start_timing(client, NULL));
    return cube__stop_timing(client, run(client, graph));
}

cube_status cube_graph_replay(cube_client *client, cube_graph *graph) {
    TRY(cube__lock_uncaptured(client, __func__));
    TRY(cube__unlock(client, __func__, replay(client, graph)));
    return cube__sync_if_asked(client);
}

static cube_status free_graph(cube_client *client, cube_graph *graph) {
    cube_graph **link;
    TRY(find_link(client, graph, &link));
    *link = graph->next;
    destroy(client, graph);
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
    while (client->graphs)
        (void)free_graph(client, client->graphs);
}

static cube_status begin(cube_client *client) {
    const struct queue *queue = client->backend->queue;
    if (client->capture)
        return FAIL(CUBE_ERROR_INVALID, "a capture has begun already");
    TRY(cube__at_close(client, CLOSE_BEFORE_WAIT, abandon_capture));
    TRY(cube__at_close(client, CLOSE_WORK, free_all));
    cube_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return cube__out_of_memory();
    const cube_status status = queue->begin_capture ? queue->begin_capture(client) : CUBE_OK;
    if (status != CUBE_OK) {
        free(graph);
        return status;
    }
    graph->last = &graph->steps;
    client->capturer = pthread_self();
    client->captures++;
    client->capture = graph;
    return CUBE_OK;
}

cube_status cube_graph_begin(cube_client *client) {
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, begin(client));
}
