#include "adoption.h"

#include "../queue/queue.h"

struct adoption {
    struct adoption *next;
    void (*release)(void *context);
    void *context;
    mark last_use;
};

struct adoption *cube__new_adoption(void (*release)(void *), void *context) {
    struct adoption *fresh = malloc(sizeof *fresh);
    if (fresh)
        *fresh = (struct adoption){.release = release, .context = context};
    return fresh;
}

void cube__give_up(cube_client *client, struct adoption *done) {
    (void)client->backend->queue->place(client, &done->last_use);
    done->next = client->given_up;
    client->given_up = done;
}

/* The list has the newest first, so all that follows a finished one is finished. A release may call
 * cube again, so it runs without the lock. */
void cube__run_releases(cube_client *client, bool wait) {
    if (!client->given_up)
        return;
    pthread_mutex_lock(&client->lock);
    struct adoption *before = NULL, *done = client->capture ? NULL : client->given_up;
    while (done && (done->last_use.placed ? client->backend->queue->reach(client, done->last_use,
                                                                          wait) == CUBE_PENDING
                                          : !wait)) {
        before = done;
        done = done->next;
    }
    if (before)
        before->next = NULL;
    else if (done)
        client->given_up = NULL;
    for (const struct adoption *each = done; each; each = each->next)
        cube__drop_mark(client, each->last_use);
    pthread_mutex_unlock(&client->lock);
    for (struct adoption *next; done; done = next) {
        next = done->next;
        done->release(done->context);
        free(done);
    }
}
