/* A client's lock, its faults, and its closing. */
#include "client.h"

#include <string.h>

#include "../queue/wait.h"
#include "../tensor/adoption.h"

struct cleanup {
    struct cleanup *next;
    close_stage stage;
    void (*run)(cube_client *client);
};

cube_status cube__lock(cube_client *client, const char *call) {
    if (!client)
        return FAIL(CUBE_ERROR_INVALID, "%s: the client is NULL", call);
    pthread_mutex_lock(&client->lock);
    if (!client->capture || pthread_equal(client->capturer, pthread_self()))
        return CUBE_OK;
    pthread_mutex_unlock(&client->lock);
    return FAIL(CUBE_ERROR_INVALID, "%s: another thread is capturing a graph on the client", call);
}

cube_status cube__refuse_capture(const cube_client *client, const char *call) {
    if (!client)
        return FAIL(CUBE_ERROR_INVALID, "%s: the client is NULL", call);
    if (client->capture)
        return FAIL(CUBE_ERROR_INVALID,
                    "%s: it cannot be captured; call it before cube_graph_begin or after "
                    "cube_graph_end",
                    call);
    return CUBE_OK;
}

cube_status cube__lock_uncaptured(cube_client *client, const char *call) {
    TRY(cube__lock(client, call));
    const cube_status status = cube__refuse_capture(client, call);
    if (status != CUBE_OK)
        pthread_mutex_unlock(&client->lock);
    return status;
}

cube_status cube__unlock(cube_client *client, const char *call, cube_status status) {
    pthread_mutex_unlock(&client->lock);
    return status == CUBE_ERROR_FAULT ? status : cube__within(call, status);
}

cube_status cube__take_fault(cube_client *client) {
    if (client->backend->collect_fault)
        client->backend->collect_fault(client);
    if (client->fault.kind == CUBE_FAULT_NONE)
        return CUBE_OK;
    const cube_status status = cube__report(&client->fault);
    memset(&client->fault, 0, sizeof client->fault);
    return status;
}

cube_status cube__at_close(cube_client *client, close_stage stage, void (*run)(cube_client *)) {
    for (const struct cleanup *each = client->cleanups; each; each = each->next)
        if (each->stage == stage && each->run == run)
            return CUBE_OK;
    struct cleanup *added = malloc(sizeof *added);
    if (!added)
        return cube__out_of_memory();
    *added = (struct cleanup){client->cleanups, stage, run};
    client->cleanups = added;
    return CUBE_OK;
}

static void clean_up(cube_client *client, close_stage stage) {
    for (const struct cleanup *each = client->cleanups; each; each = each->next)
        if (each->stage == stage)
            each->run(client);
}

void cube__let_go(cube_client *client) {
    if (--client->holders > 0)
        return;
    cube__run_releases(client, true);
    clean_up(client, CLOSE_AFTER_LOANS);
    if (client->device)
        client->backend->close(client);
    for (struct cleanup *each = client->cleanups, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    pthread_mutex_destroy(&client->lock);
    free(client);
}

/* Loans may outlive the caller's stream, so what is left for them runs on the default one. */
cube_status cube_close(cube_client *client) {
    if (!client)
        return CUBE_OK;
    clean_up(client, CLOSE_BEFORE_WAIT);
    const cube_status status = cube__finish(client, __func__, true);
    pthread_mutex_lock(&client->lock);
    clean_up(client, CLOSE_WORK);
    clean_up(client, CLOSE_MEMORY);
    if (client->stream_is_callers && client->holders > 1)
        client->stream = NULL;
    pthread_mutex_unlock(&client->lock);
    cube__run_releases(client, true);
    cube__let_go(client);
    return status;
}

cube_status cube_info(cube_client *client, cube_device_info *info) {
    if (!client || !info)
        return FAIL(CUBE_ERROR_INVALID, "cube_info: the %s is NULL", client ? "info" : "client");
    *info = client->info;
    return CUBE_OK;
}

void *cube_stream(cube_client *client) {
    if (client && client->backend->expose)
        client->backend->expose(client);
    return client ? client->stream : NULL;
}
