/* cube inspect. The CPU's client reads any module, so this needs no GPU. */
#include "inspect.h"

#include <cube/module.h>
#include <cube/signature.h>

#include "../host/core/error.h"

static cube_status print_kernel(const char *symbol) {
    cube_signature *signature;
    char *line;
    TRY(cube_signature_demangle(&signature, symbol, NULL));
    const cube_status status = cube_signature_describe(&line, signature);
    if (status == CUBE_OK)
        printf("%s\n    %s\n", line, symbol);
    free(line);
    cube_signature_free(signature);
    return status;
}

static cube_status print_module(cube_client *client, const char *path) {
    cube_module *module;
    TRY(cube_module_load(client, &module, path));
    printf("%s: %s\n", path, cube_module_architecture(module));
    for (size_t i = 0; cube_module_symbol(module, i); i++)
        TRY(print_kernel(cube_module_symbol(module, i)));
    return CUBE_OK;
}

int inspect_command(int count, char **arguments) {
    cube_client *client;
    if (count == 0) {
        (void)fprintf(stderr, "cube: inspect needs a module's file\n");
        return 2;
    }
    cube_status status = cube_open(&client, "cpu");
    for (int i = 0; i < count && status == CUBE_OK; i++)
        status = print_module(client, arguments[i]);
    if (status != CUBE_OK)
        (void)fprintf(stderr, "cube: %s\n", cube_last_error());
    (void)cube_close(client);
    return status == CUBE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
