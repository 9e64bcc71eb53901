#include "fork.h"

static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;
static cube_client *clients;

void cube__lock_process(void) {
    pthread_mutex_lock(&process_lock);
}

void cube__unlock_process(void) {
    pthread_mutex_unlock(&process_lock);
}

/* A fork does not wait for a client's lock, since a launch may last as long as it likes. */
static const char *why_unusable(cube_client *client) {
    if (client->backend->lost_in_fork)
        return "its device's driver does not work after one";
    if (pthread_mutex_trylock(&client->lock) != 0)
        return "another thread was in the middle of a call on it";
    pthread_mutex_unlock(&client->lock);
    if (client->capture && !pthread_equal(client->capturer, pthread_self()))
        return "another thread was capturing a graph on it";
    return NULL;
}

static void start_child(void) {
    for (cube_client *client = clients; client; client = client->next) {
        if (!client->lost_in_fork)
            client->lost_in_fork = why_unusable(client);
        if (!client->lost_in_fork && client->backend->after_fork)
            client->backend->after_fork(client);
    }
    cube__unlock_process();
}

static void watch_forks(void) {
    (void)pthread_atfork(cube__lock_process, cube__unlock_process, start_child);
}

void cube__list_client(cube_client *client) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    cube__lock_process();
    client->next = clients;
    client->listed_at = &clients;
    if (clients)
        clients->listed_at = &client->next;
    clients = client;
    cube__unlock_process();
}

void cube__unlist_client(cube_client *client) {
    cube__lock_process();
    if (client->listed_at)
        *client->listed_at = client->next;
    if (client->next)
        client->next->listed_at = client->listed_at;
    cube__unlock_process();
}
