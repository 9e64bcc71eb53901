/* Launching a module's kernel. */
#include <string.h>

#include "../queue/graph.h"
#include "module.h"

cube_status cube__check_module_device(const cube_client *client, const cube_kernel *kernel) {
    const module_entry *entry = cube__entry_of(kernel);
    if (entry->module->object ? strcmp(entry->module->architecture_name, client->info.device) != 0
                              : !entry->module->library)
        return FAIL(CUBE_ERROR_UNSUPPORTED, "%.300s is code for %s, and the client is on %s",
                    entry->symbol, entry->module->architecture_name, client->info.device);
    return CUBE_OK;
}

cube_status cube__launch_entry(cube_client *client, const cube_kernel *kernel,
                               const launch_call *call, const cube_grid *grid) {
    cube_module *module = cube__entry_of(kernel)->module;
    launch_plan plan;
    if (module->client != client && module->client != client->tunes_for)
        return FAIL(CUBE_ERROR_INVALID, "its module belongs to another client");
    cube__note_use(client, &module->need);
    if (cube__is_cutile(kernel))
        return cube__launch_cutile(client, kernel, call, grid);
    TRY(cube__bind_arguments(client, kernel, call, &plan));
    if (!cube__entry_of(kernel)->made_symbol) /* which has no promises */
        TRY(cube__specialise(kernel, &plan));
    TRY(cube__settle_grid(client, call, grid, &plan));
    TRY(cube__check_module_device(client, plan.kernel));
    return cube__dispatch(client, &plan);
}
