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
    if (client->given_up)
        client->last_given_up->next = done;
    else
        client->given_up = done;
    client->last_given_up = done;
}

/* The list has the oldest first, so all that comes before a finished one is finished, even if its
 * own mark could not be placed. */
static struct adoption *take_finished(cube_client *client, bool wait) {
    struct adoption *first = client->given_up, *last = NULL;
    for (struct adoption *each = first; each; each = each->next) {
        const mark used = each->last_use;
        if (used.placed && client->backend->queue->reach(client, used, wait) == CUBE_PENDING)
            break;
        if (used.placed || wait)
            last = each;
    }
    if (!last)
        return NULL;
    client->given_up = last->next;
    last->next = NULL;
    return first;
}

/* A release may call cube again, so it runs without the lock. */
void cube__run_releases(cube_client *client, bool wait) {
    if (!client->given_up)
        return;
    pthread_mutex_lock(&client->lock);
    struct adoption *done = client->capture ? NULL : take_finished(client, wait);
    for (const struct adoption *each = done; each; each = each->next)
        cube__drop_mark(client, each->last_use);
    pthread_mutex_unlock(&client->lock);
    for (struct adoption *next; done; done = next) {
        next = done->next;
        done->release(done->context);
        free(done);
    }
}
