#include "wait.h"

#include "../tensor/adoption.h"
#include "queue.h"

/* Other threads may go on queueing work while this one blocks. */
cube_status cube__finish(cube_client *client, const char *call, bool block) {
    TRY(cube__refuse_capture(client, call));
    const cube_status status = client->backend->finish(client, block);
    cube__run_releases(client, false);
    if (status != CUBE_OK && status != CUBE_PENDING)
        return cube__within(call, status);
    TRY(cube__within(call, cube__check_failures(client)));
    /* Another thread holds the lock through a launch or a copy, which a poll must not wait for. */
    if ((block ? pthread_mutex_lock : pthread_mutex_trylock)(&client->lock) != 0)
        return FAIL(CUBE_PENDING, "%s: work is still running", call);
    TRY(cube__unlock(client, call, cube__take_fault(client)));
    return status == CUBE_OK ? CUBE_OK : FAIL(status, "%s: work is still running", call);
}

cube_status cube_wait(cube_client *client) {
    return cube__finish(client, __func__, true);
}

cube_status cube_poll(cube_client *client) {
    return cube__finish(client, __func__, false);
}

cube_status cube_after(cube_client *client, cube_client *other) {
    if (!client || !other)
        return FAIL(CUBE_ERROR_INVALID, "cube_after: a client is NULL");
    TRY(cube__refuse_capture(client, __func__));
    TRY(cube__refuse_capture(other, __func__));
    if (client->backend == other->backend && client->backend->after)
        return cube__within(__func__, client->backend->after(client, other));
    return cube__within(__func__, other->backend->finish(other, true));
}

cube_status cube__sync_if_asked(cube_client *client) {
    if (!client->sync || cube__is_captured(client))
        return CUBE_OK;
    return cube_wait(client);
}
