/* cube_compile: ask the client, then the cache's files, and then the compiler. */
#include "compile.h"

#include "../module/module.h"

cube_status cube__obtain_code(const compile_request *request, compiled *made) {
    compiler with;
    *made = (compiled){0};
    cube__find_compiler(&with, request);
    if (cube__read_cache(request, &with, made))
        return CUBE_OK;
    if (!with.path[0])
        return cube__refuse_missing(request);
    TRY(cube__build(request, &with, made));
    return cube__write_cache(request, &with, made);
}

static const void *place_of(digest key) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never read.
    return (const void *)(uintptr_t)(key.words[0] | 1);
}

static cube_module *listed_under(const cube_client *client, digest key) {
    char *link = cube__table_find(&client->compiled, place_of(key));
    return link ? (cube_module *)(void *)(link - offsetof(cube_module, compiled)) : NULL;
}

static cube_module *recall(cube_client *client, const compile_request *request, digest key) {
    pthread_mutex_lock(&client->lock);
    cube_module *module = listed_under(client, key);
    if (module && cube__same_digest(module->request, key) &&
        cube__includes_stand(module->includes, request, false))
        module->extra_holders++;
    else
        module = NULL;
    pthread_mutex_unlock(&client->lock);
    return module;
}

/* It takes over the list. */
static void remember(cube_client *client, cube_module *module, digest key, char *includes) {
    pthread_mutex_lock(&client->lock);
    module->request = key;
    module->includes = includes;
    if (listed_under(client, key))
        cube__unlist_module(client, listed_under(client, key));
    if (includes && cube__table_make_room(&client->compiled) == CUBE_OK) {
        cube__drop_system_includes(includes);
        cube__table_add(&client->compiled, &module->compiled, place_of(key));
    }
    pthread_mutex_unlock(&client->lock);
}

static cube_status check_lists_apply(const cube_module *module,
                                     const cube_compile_options *options) {
    bool has_types = false, has_configs = false;
    for (size_t i = 0; i < module->count; i++) {
        has_types = has_types || module->entries[i].kernel.types[0];
        has_configs = has_configs || module->entries[i].kernel.constant_count;
    }
    if ((options->types && !has_types) || (options->configs && !has_configs))
        return FAIL(CUBE_ERROR_INVALID,
                    "%s are given, but none of its kernels follows a CUBE_GENERIC_BEGIN",
                    options->types ? "types" : "configs");
    return CUBE_OK;
}

static cube_status make_module(cube_client *client, cube_module **module,
                               const compile_request *request) {
    digest key = request->key;
    cube__digest_text(&key, request->compiler);
    if ((*module = recall(client, request, key)))
        return CUBE_OK;
    compiled made;
    cube_status status = cube__obtain_code(request, &made);
    if (status != CUBE_OK) {
        free(made.code);
        free(made.includes);
        return status;
    }
    status = cube__adopt_module(client, module, made.code, made.size);
    if (status == CUBE_OK && (status = check_lists_apply(*module, request->options)) != CUBE_OK) {
        cube__drop_module(client, *module);
        *module = NULL;
    }
    if (status == CUBE_OK)
        remember(client, *module, key, made.includes);
    else
        free(made.includes);
    return cube__within(request->name, status);
}

static cube_status compile(cube_client *client, cube_module **module, const char *source,
                           const char *path, const cube_compile_options *options) {
    if (!module)
        return FAIL(CUBE_ERROR_INVALID, "the place for the module is NULL");
    *module = NULL;
    TRY(cube__check_client(client));
    compile_request request;
    cube_status status = cube__make_request(&request, source, path, options, &client->info);
    if (status == CUBE_OK)
        status = make_module(client, module, &request);
    free(request.read);
    return status;
}

cube_status cube_compile(cube_client *client, cube_module **module, const char *source,
                         const cube_compile_options *options) {
    return cube__within(__func__, compile(client, module, source, NULL, options));
}

cube_status cube_compile_file(cube_client *client, cube_module **module, const char *path,
                              const cube_compile_options *options) {
    return cube__within(__func__, compile(client, module, NULL, path, options));
}
