/* Memory and streams that another library shares. */
#include <cube/interop.h>

#include "../queue/queue.h"
#include "adoption.h"
#include "memory.h"
#include "slots.h"

struct cube_loan {
    cube_client *client;
    uint32_t slot;
    void *stream;
    uint64_t thread; /* that named the stream */
};

void *cube_stream(cube_client *client) {
    if (!client)
        return NULL;
    if (client->backend->expose)
        client->backend->expose(client);
    const struct queue *queue = client->backend->queue;
    return queue->own_stream && !client->lost_in_fork ? queue->own_stream(client) : client->stream;
}

static cube_status order(cube_client *client, void *stream, bool stream_first) {
    const struct queue *queue = client->backend->queue;
    if (!stream || !queue->order)
        return CUBE_OK;
    return stream_first ? queue->order(client, stream, cube_stream(client))
                        : queue->order(client, cube_stream(client), stream);
}

cube_status cube_after_stream(cube_client *client, void *stream) {
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, order(client, stream, true));
}

cube_status cube_before_stream(cube_client *client, void *stream) {
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, order(client, stream, false));
}

static cube_status lend(cube_client *client, cube_loan **loan, const cube_tensor *tensor,
                        void *stream) {
    region found;
    slot *held;
    TRY(cube__resolve(client, tensor, &found));
    TRY(cube__find_slot(client, tensor, &held));
    TRY(order(client, stream, false));
    if (!(*loan = malloc(sizeof **loan)))
        return cube__out_of_memory();
    **loan = (cube_loan){client, tensor->cube__private.slot, stream, cube__this_thread()};
    held->loans++;
    client->holders++;
    return CUBE_OK;
}

cube_status cube_lend(cube_client *client, cube_loan **loan, cube_tensor tensor, void *stream) {
    if (!loan)
        return FAIL(CUBE_ERROR_INVALID, "cube_lend: the place for the loan is NULL");
    *loan = NULL;
    TRY(cube__lock_uncaptured(client, __func__));
    return cube__unlock(client, __func__, lend(client, loan, &tensor, stream));
}

/* A captured stream cannot wait for one outside its capture, so then the host does. */
void cube_loan_end(cube_loan *loan) {
    if (!loan || loan->client->lost_in_fork)
        return;
    cube_client *client = loan->client;
    const struct queue *queue = client->backend->queue;
    if (queue->foreign_stream && loan->thread != cube__this_thread())
        loan->stream = queue->foreign_stream(loan->stream);
    pthread_mutex_lock(&client->lock);
    if (!client->capture)
        (void)order(client, loan->stream, true);
    else if (loan->stream && loan->stream != client->stream && queue->drain)
        queue->drain(client, loan->stream);
    client->slots[loan->slot].loans--;
    cube__release_if_unused(client, &client->slots[loan->slot]);
    pthread_mutex_unlock(&client->lock);
    free(loan);
    cube__run_releases(client, false);
    cube__let_go(client);
}
