/* Modules on the GPU. */
#include <string.h>

#include "../../module/module.h"
#include "device.h"

static cube_status refuse_architecture(const cube_client *client, const cube_module *module) {
    return FAIL(CUBE_ERROR_UNSUPPORTED, "it was built for %s, but %s (%s) is %s",
                module->architecture_name, client->info.device, client->info.name,
                client->info.isa);
}

/* Code runs on its own architecture, and on later ones of the same generation. */
static cube_status load(cube_client *client, cube_module *module) {
    const unsigned long ours = strtoul(client->info.isa + strlen("sm_"), NULL, 10);
    CUlibrary library;
    if (module->architecture / 10 != ours / 10 || module->architecture > ours)
        return refuse_architecture(client, module);
    TRY(DRIVER(cuLibraryLoadData, &library, module->bytes, NULL, NULL, 0, NULL, NULL, 0));
    module->library = library;
    for (module_entry *entry = module->entries; entry < module->entries + module->count; entry++) {
        CUkernel handle;
        const CUresult error = cube__driver.cuLibraryGetKernel(
            &handle, library, entry->function ? entry->function : entry->symbol);
        if (error == CUDA_ERROR_NO_BINARY_FOR_GPU)
            return refuse_architecture(client, module);
        TRY(cube__driver_status(error, "cuLibraryGetKernel"));
        entry->handle = entry[module->count].handle = handle;
    }
    return CUBE_OK;
}

cube_status cube__cuda_load(cube_client *client, cube_module *module) {
    return ON_DEVICE(client, load(client, module));
}

void cube__cuda_unload(cube_client *client, cube_module *module) {
    (void)client;
    (void)cube__driver.cuLibraryUnload(module->library);
}
