/* The public calls on events. */
#include <cube/event.h>

#include "queue.h"
#include "wait.h"

struct cube_event {
    table_link link;
    mark where;
};

/* An event that is not the client's is never read. */
static cube_status check_event(const cube_client *client, const cube_event *event) {
    if (cube__table_find(&client->events, event))
        return CUBE_OK;
    return FAIL(CUBE_ERROR_INVALID, "the event is NULL, was freed, or belongs to another client");
}

static void destroy(cube_client *client, void *event) {
    cube__drop_mark(client, ((cube_event *)event)->where);
    free(event);
}

static cube_status free_event(cube_client *client, cube_event *event) {
    TRY(check_event(client, event));
    destroy(client, cube__table_remove(&client->events, event));
    return CUBE_OK;
}

cube_status cube_event_free(cube_client *client, cube_event *event) {
    if (!event)
        return CUBE_OK;
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, free_event(client, event));
}

static void free_all(cube_client *client) {
    cube__table_clear(&client->events, destroy, client);
}

static cube_status create(cube_client *client, cube_event **event) {
    TRY(cube__at_close(client, CLOSE_WORK, free_all));
    TRY(cube__table_make_room(&client->events));
    if (!(*event = calloc(1, sizeof **event)))
        return cube__out_of_memory();
    cube__table_add(&client->events, &(*event)->link, *event);
    return CUBE_OK;
}

cube_status cube_event_create(cube_client *client, cube_event **event) {
    if (!event)
        return FAIL(CUBE_ERROR_INVALID, "cube_event_create: the place for the event is NULL");
    *event = NULL;
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, create(client, event));
}

cube_status cube_event_record(cube_client *client, cube_event *event) {
    TRY(cube__lock_uncaptured(client, __func__));
    cube_status status = check_event(client, event);
    if (status == CUBE_OK)
        status = client->backend->queue->place(client, &event->where);
    return cube__unlock(client, __func__, status);
}

static cube_status read_mark(cube_client *client, const char *call, const cube_event *event,
                             mark *found) {
    TRY(cube__lock_uncaptured(client, call));
    cube_status status = check_event(client, event);
    if (status == CUBE_OK && !(*found = event->where).placed)
        status = FAIL(CUBE_ERROR_INVALID, "the event was never recorded");
    return cube__unlock(client, call, status);
}

static cube_status reach(cube_client *client, const char *call, const cube_event *event, bool block,
                         mark *found) {
    TRY(read_mark(client, call, event, found));
    const cube_status status = client->backend->queue->reach(client, *found, block);
    TRY(cube__within(call, cube__check_failures(client)));
    return status == CUBE_PENDING ? FAIL(status, "%s: work is still running", call)
                                  : cube__within(call, status);
}

cube_status cube_event_wait(cube_client *client, cube_event *event) {
    return reach(client, __func__, event, true, &(mark){0});
}

cube_status cube_event_poll(cube_client *client, cube_event *event) {
    return reach(client, __func__, event, false, &(mark){0});
}

cube_status cube_event_seconds(cube_client *client, double *seconds, cube_event *start,
                               cube_event *end) {
    mark from = {0}, to = {0};
    if (!seconds)
        return FAIL(CUBE_ERROR_INVALID, "cube_event_seconds: the place for the time is NULL");
    *seconds = 0;
    TRY(reach(client, "cube_event_seconds, for 'start'", start, true, &from));
    TRY(reach(client, "cube_event_seconds, for 'end'", end, true, &to));
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__,
                        client->backend->queue->between(client, from, to, seconds));
}

cube_status cube_after_event(cube_client *client, cube_client *other, cube_event *event) {
    mark found = {0};
    TRY(cube__refuse_capture(client, __func__));
    TRY(cube__refuse_capture(other, __func__));
    const bool on_device = client->backend == other->backend && client->backend->queue->follow;
    TRY(on_device ? read_mark(other, __func__, event, &found)
                  : reach(other, __func__, event, true, &found));
    TRY(cube__lock_uncaptured(client, __func__));
    return cube__unlock(client, __func__,
                        on_device ? client->backend->queue->follow(client, found) : CUBE_OK);
}
