/* For a library that queues work of its own on a client's stream. */
#include <cube/detail/abi/companion.h>

#include "../core/fork.h"
#include "wait.h"

cube_status cube__enter_device(cube_client *client, void **before) {
    *before = NULL;
    TRY(cube__check_client(client));
    return client->backend->enter ? client->backend->enter(client, before) : CUBE_OK;
}

void cube__leave_device(cube_client *client, void *before) {
    if (client->backend->leave)
        client->backend->leave(client, before);
}

void cube__announce_failure(cube_client *client, const char *sentence) {
    cube__lock_process();
    client->failure.chars[0] = '\0';
    cube__append(&client->failure, "%s", sentence);
    client->failures++;
    cube__unlock_process();
}

void cube__withdraw_failure(cube_client *client) {
    client->failures--;
}

cube_status cube__check_failures(const cube_client *client) {
    if (!client->failures)
        return CUBE_OK;
    cube__lock_process();
    cube__say("%s", client->failure.chars);
    cube__unlock_process();
    return CUBE_ERROR_DEVICE;
}
