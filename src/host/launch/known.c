#include "known.h"

#include <string.h>

static void destroy(cube_client *client, void *thing) {
    known_kernel *known = thing;
    text words = {""};
    cube__append(&words, "the library of a kernel, %.50s,", known->name);
    cube__lose_need(client, &known->need, words.chars, "closed");
    if (known->loaded.handle && client->backend->forget)
        client->backend->forget(known);
    free(known);
}

static void forget_all(cube_client *client) {
    cube__table_clear(&client->kernels, destroy, client);
}

void cube__forget_kernel(cube_client *client, const cube_kernel *kernel) {
    known_kernel *known = cube__table_remove(&client->kernels, kernel);
    if (known)
        destroy(client, known);
}

known_kernel *cube__recheck_kernel(cube_client *client, const cube_kernel *kernel) {
    known_kernel *known = cube__table_find(&client->kernels, kernel);
    if (!known || !known->origin.in_library)
        return known;
    const uint64_t unloads = cube__count_unloads();
    if (known->unloads == unloads)
        return known;
    known->unloads = unloads;
    if (cube__same_origin(known->origin, cube__origin_of(kernel)) &&
        (!known->loaded.handle || !client->backend->has_code ||
         client->backend->has_code(client, known)))
        return known;
    cube__forget_kernel(client, kernel);
    return NULL;
}

cube_status cube__know_kernel(cube_client *client, const cube_kernel *kernel,
                              known_kernel **known) {
    if ((*known = cube__recheck_kernel(client, kernel)))
        return CUBE_OK;
    const size_t name_bytes = strlen(kernel->name) + 1;
    TRY(cube__at_close(client, CLOSE_AFTER_LOANS, forget_all));
    TRY(cube__table_make_room(&client->kernels));
    known_kernel *fresh = *known = malloc(sizeof *fresh + name_bytes);
    if (!fresh)
        return cube__out_of_memory();
    *fresh = (known_kernel){.unloads = cube__count_unloads(), .origin = cube__origin_of(kernel)};
    memcpy(fresh->name, kernel->name, name_bytes);
    cube__table_add(&client->kernels, &fresh->link, kernel);
    return CUBE_OK;
}
