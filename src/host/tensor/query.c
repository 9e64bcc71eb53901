/* Questions about where tensors lie, for libraries that choose a path by the answer. */
#include "memory.h"

cube_status cube_validate(cube_client *client, cube_tensor tensor) {
    region found;
    TRY(cube__check_client(client));
    pthread_mutex_lock(&client->lock);
    const cube_status status = cube__resolve(client, &tensor, &found);
    pthread_mutex_unlock(&client->lock);
    return status;
}

static bool resolve_both(cube_client *client, const cube_tensor *a, const cube_tensor *b,
                         region *found) {
    if (cube__lock(client, "comparing tensors") != CUBE_OK)
        return false;
    const bool sound = cube__resolve(client, a, &found[0]) == CUBE_OK &&
                       cube__resolve(client, b, &found[1]) == CUBE_OK;
    pthread_mutex_unlock(&client->lock);
    return sound && found[0].begin && found[1].begin;
}

bool cube_same_view(cube_client *client, cube_tensor a, cube_tensor b) {
    region found[2];
    bool same = resolve_both(client, &a, &b, found) && found[0].begin == found[1].begin &&
                a.rank == b.rank && found[0].element_bytes == found[1].element_bytes;
    for (uint32_t axis = 0; same && axis < a.rank; axis++)
        same = a.shape[axis] == b.shape[axis] &&
               (a.shape[axis] == 1 || a.strides[axis] == b.strides[axis]);
    return same;
}

bool cube_overlaps(cube_client *client, cube_tensor a, cube_tensor b) {
    region found[2];
    return resolve_both(client, &a, &b, found) && cube__overlap(&found[0], &found[1]);
}

size_t cube_misalignment_of(cube_client *client, cube_tensor tensor) {
    region found[2];
    if (!resolve_both(client, &tensor, &tensor, found))
        return 0;
    return (uintptr_t)found[0].begin % 16 / found[0].element_bytes;
}
