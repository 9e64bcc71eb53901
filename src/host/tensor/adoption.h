/* Memory from cube_adopt. It is given up with the lock held, and released without it, once the work
 * that was queued by then is done. */
#ifndef CUBE_HOST_TENSOR_ADOPTION_H
#define CUBE_HOST_TENSOR_ADOPTION_H

#include "../core/client.h"

struct adoption *cube__new_adoption(void (*release)(void *), void *context);
void cube__give_up(cube_client *client, struct adoption *done);
void cube__run_releases(cube_client *client, bool wait);

#endif
