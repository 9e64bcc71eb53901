/* The public calls on modules. */
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

#include "../core/file.h"
#include "../launch/known.h"
#include "../queue/graph.h"
#include "module.h"

/* A module that is not the client's is never read. */
static cube_status check_module(const cube_client *client, const cube_module *module) {
    if (cube__table_find(&client->modules, module))
        return CUBE_OK;
    return FAIL(CUBE_ERROR_INVALID, "the module is NULL, was freed, or belongs to another client");
}

void cube__unlist_module(cube_client *client, cube_module *module) {
    if (module->compiled.key)
        (void)cube__table_remove(&client->compiled, module->compiled.key);
    module->compiled.key = NULL;
}

static void destroy(cube_client *client, void *thing) {
    cube_module *module = thing;
    cube__unlist_module(client, module);
    cube__lose_need(client, &module->need, "a module", "freed");
    for (size_t i = 0; i < 2 * module->count; i++)
        cube__forget_kernel(client, &module->entries[i].kernel);
    cube__destroy_module(module);
}

static cube_status unlink_module(cube_client *client, cube_module *module) {
    TRY(check_module(client, module));
    if (module->extra_holders)
        module->extra_holders--;
    else
        destroy(client, cube__table_remove(&client->modules, module));
    return CUBE_OK;
}

void cube__drop_module(cube_client *client, cube_module *module) {
    pthread_mutex_lock(&client->lock);
    (void)unlink_module(client, module);
    pthread_mutex_unlock(&client->lock);
}

static void free_all(cube_client *client) {
    cube__table_clear(&client->modules, destroy, client);
    cube__table_clear(&client->compiled, NULL, client);
}

cube_status cube__adopt_module(cube_client *client, cube_module **loaded, char *bytes,
                               size_t size) {
    static atomic_uintptr_t modules_so_far;
    cube_module *module = bytes ? calloc(1, sizeof *module) : NULL;
    if (!module) {
        free(bytes);
        return FAIL(CUBE_ERROR_MEMORY, "the host has no room for its %zu bytes", size);
    }
    module->client = client;
    module->bytes = bytes;
    module->origin =
        (code_origin){cube__digest_of(bytes, size).words[0] | 1, .base = ++modules_so_far};
    cube_status status = cube__read_module(module, size);
    pthread_mutex_lock(&client->lock);
    if (status == CUBE_OK)
        status = cube__at_close(client, CLOSE_MEMORY, free_all);
    if (status == CUBE_OK)
        status = cube__table_make_room(&client->modules);
    if (status == CUBE_OK && client->backend->load && !module->object)
        status = client->backend->load(client, module);
    if (status == CUBE_OK) {
        cube__table_add(&client->modules, &module->link, module);
        *loaded = module;
    } else {
        cube__destroy_module(module);
    }
    pthread_mutex_unlock(&client->lock);
    return status;
}

static cube_status begin_load(const cube_client *client, cube_module **module, const void *source) {
    if (!module)
        return FAIL(CUBE_ERROR_INVALID, "the place for the module is NULL");
    *module = NULL;
    TRY(cube__check_client(client));
    return source ? CUBE_OK : FAIL(CUBE_ERROR_INVALID, "the module's source is NULL");
}

static cube_status load_file(cube_client *client, cube_module **module, FILE *file) {
    struct stat facts;
    if (!file || fstat(fileno(file), &facts) != 0)
        return FAIL(CUBE_ERROR_INVALID, "%s", strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return FAIL(CUBE_ERROR_INVALID, "it is not a regular file");
    char *bytes = malloc((size_t)facts.st_size + 1);
    const size_t size = (size_t)facts.st_size;
    return cube__adopt_module(client, module, bytes, bytes ? fread(bytes, 1, size, file) : size);
}

cube_status cube_module_load(cube_client *client, cube_module **module, const char *path) {
    TRY(cube__within(__func__, begin_load(client, module, path)));
    FILE *file = cube__open_to_read(path);
    const cube_status status = load_file(client, module, file);
    if (file)
        (void)fclose(file);
    return cube__within(__func__, cube__within(path, status));
}

cube_status cube_module_load_bytes(cube_client *client, cube_module **module, const void *bytes,
                                   size_t size) {
    TRY(cube__within(__func__, begin_load(client, module, bytes)));
    char *copy = malloc(size ? size : 1);
    if (copy)
        memcpy(copy, bytes, size);
    return cube__within(__func__, cube__adopt_module(client, module, copy, size));
}

/* The wait comes first, since a fault's record points to its kernel. */
cube_status cube_module_free(cube_client *client, cube_module *module) {
    if (!module)
        return CUBE_OK;
    TRY(cube__refuse_capture(client, __func__));
    const cube_status waited = cube_wait(client);
    TRY(cube__lock_uncaptured(client, __func__));
    TRY(cube__unlock(client, __func__, unlink_module(client, module)));
    return waited;
}

static cube_status find_kernel(cube_client *client, const cube_kernel **kernel,
                               const cube_module *module, const char *name) {
    text names = {""};
    if (!kernel || !name)
        return FAIL(CUBE_ERROR_INVALID, "the %s is NULL", name ? "place for the kernel" : "name");
    TRY(check_module(client, module));
    for (size_t i = 0; i < module->count; i++) {
        const module_entry *entry = &module->entries[i];
        if (strcmp(entry->symbol, name) == 0)
            *kernel = &entry[module->count].kernel;
        else if (strcmp(entry->kernel.name, name) == 0)
            *kernel = &entry->kernel;
        if (!entry->kernel.previous)
            cube__append(&names, "%s%s", i ? ", " : "", entry->kernel.name);
    }
    return *kernel ? CUBE_OK
                   : FAIL(CUBE_ERROR_INVALID, "the module has no kernel '%.200s'; it has %s", name,
                          names.chars);
}

cube_status cube_module_kernel(cube_client *client, const cube_kernel **kernel,
                               const cube_module *module, const char *name) {
    if (kernel)
        *kernel = NULL;
    TRY(cube__lock(client, __func__));
    return cube__unlock(client, __func__, find_kernel(client, kernel, module, name));
}

const char *cube_module_symbol(const cube_module *module, size_t index) {
    return module && index < module->count ? module->entries[index].symbol : NULL;
}

const char *cube_module_architecture(const cube_module *module) {
    return module ? module->architecture_name : NULL;
}
