#include "need.h"

void cube__drop_need(need **record) {
    if (*record && --(*record)->holders == 0)
        free(*record);
    *record = NULL;
}

void cube__lose_need(cube_client *client, need **record, const char *thing, const char *fate) {
    if (*record && (*record)->holders > 1) {
        (void)snprintf((*record)->loss, sizeof(*record)->loss,
                       "%.80s that the graph uses has been %s", thing, fate);
        client->needs_lost++;
    }
    cube__drop_need(record);
}
