/* From a file's bytes to a module's entries. */
#include <dlfcn.h>
#include <string.h>

#include "module.h"

#include "cubin.h"
#include "host_code.h"
#include "portable.h"

static cube_status list_symbols(cube_module *module, const cubin *file) {
    size_t count = 0;
    for (size_t i = 0; i < file->symbol_count; i++)
        count += cube__cubin_kernel(file, i) != NULL;
    module->entries = calloc(2 * count + 1, sizeof *module->entries);
    if (!module->entries)
        return cube__out_of_memory();
    for (size_t i = 0; i < file->symbol_count; i++)
        if (cube__cubin_kernel(file, i))
            module->entries[module->count++].symbol = cube__cubin_kernel(file, i);
    return CUBE_OK;
}

static cube_status describe_exported(cube_module *module, const cubin *file) {
    size_t size = 0;
    const char *manifest = cube__cubin_data(file, MANIFEST_NAME, &size);
    if (!manifest)
        return CUBE_OK;
    module->manifest = strndup(manifest, size);
    return module->manifest ? cube__read_manifest(module) : cube__out_of_memory();
}

/* A kernel of ours has a description, and each of its views is an array in its signature. */
static bool agrees_with_manifest(const module_entry *entry) {
    const cube_signature *signature = entry->signature;
    if ((signature->convention == CUBE_CONVENTION_C1) != (entry->kernel.argument_bytes != 0))
        return false;
    for (size_t i = 0; entry->parameters[i].name; i++) {
        const cube__parameter *view = &entry->parameters[i];
        if (i == signature->parameter_count)
            return false;
        if (view->kind >= CUBE__INPUT &&
            (signature->parameters[i].kind != CUBE_PARAMETER_ARRAY ||
             signature->parameters[i].rank != (view->rank ? view->rank : 1)))
            return false;
    }
    return true;
}

/* Kernels whose names are no signatures are left out, since no launch of one could be checked. */
static cube_status read_signatures(cube_module *module) {
    const size_t listed = module->count;
    module->count = 0;
    for (size_t i = 0; i < listed; i++) {
        module_entry *entry = &module->entries[module->count];
        memmove(entry, &module->entries[i], sizeof *entry);
        const cube_status status = cube_signature_demangle(&entry->signature, entry->symbol, NULL);
        if (status == CUBE_ERROR_MEMORY)
            return status;
        if (status != CUBE_OK)
            continue;
        module->count++;
        if (!agrees_with_manifest(entry))
            return FAIL(CUBE_ERROR_INVALID, "it is damaged: its manifest does not describe %.200s",
                        entry->symbol);
    }
    if (module->count == 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "none of its %zu kernels has a signature in its name; make it with cube "
                    "export, or with cuTile and a mangled symbol",
                    listed);
    return CUBE_OK;
}

static cube_status link_entry(cube_module *module, size_t place) {
    module_entry *entry = &module->entries[place];
    const cube_signature *signature = entry->signature;
    entry->module = module;
    entry->runtime.launch = cube__launch_entry;
    entry->specificity = cube__specificity(signature->parameters, signature->parameter_count);
    entry->kernel.version = CUBE__ABI_VERSION;
    entry->kernel.extension.bytes = sizeof entry->kernel.extension;
    entry->kernel.flags |= CUBE__LOADED;
    entry->kernel.name = signature->name;
    entry->kernel.parameters = entry->parameters;
    module->entries[module->count + place] = *entry;
    for (const module_entry *earlier = entry; earlier-- != module->entries;) {
        if (strcmp(earlier->kernel.name, signature->name) != 0)
            continue;
        if (cube__is_cutile(&earlier->kernel) != cube__is_cutile(&entry->kernel))
            return FAIL(CUBE_ERROR_INVALID, "both cube and cuTile made a kernel %.200s in it",
                        signature->name);
        entry->kernel.previous = &earlier->kernel;
        break;
    }
    return CUBE_OK;
}

cube_status cube__copy_instance(module_entry *entry, const cube_kernel *instance) {
    TRY(cube__check_flags(instance));
    memcpy(&entry->kernel, instance, offsetof(cube_kernel, extension));
    entry->kernel.extension = cube__extension_of(instance);
    entry->kernel.previous = NULL;
    for (size_t i = 0; instance->parameters[i].name; i++)
        entry->parameters[i] = instance->parameters[i];
    TRY(cube__symbol_of(&entry->made_symbol, instance));
    entry->symbol = entry->made_symbol;
    return cube_signature_demangle(&entry->signature, entry->symbol, NULL);
}

static cube_status list_variables(cube_module *module, const cubin *file) {
    for (size_t i = 0; i < file->symbol_count; i++) {
        const char *name = file->names + file->symbols[i].st_name;
        const size_t size = file->symbols[i].st_size;
        void *data;
        if (!cube__is_wanted_variable(name, size) || !cube__cubin_value(file, i))
            continue;
        TRY(cube__add_variable(module, name, size, &data));
        memcpy(data, cube__cubin_value(file, i), size);
    }
    return CUBE_OK;
}

static cube_status read_portable(cube_module *module) {
    (void)snprintf(module->architecture_name, sizeof module->architecture_name, "%s",
                   module->format->name);
    TRY(module->format->list_variables(module));
    return cube__read_descriptions(module);
}

static cube_status read_cubin(cube_module *module, size_t size) {
    cubin file;
    TRY(cube__open_cubin(&file, module->bytes, size));
    module->architecture = file.architecture;
    (void)snprintf(module->architecture_name, sizeof module->architecture_name, "sm_%u",
                   file.architecture);
    TRY(list_variables(module, &file));
    TRY(cube__read_descriptions(module));
    if (module->count)
        return CUBE_OK;
    TRY(list_symbols(module, &file));
    TRY(describe_exported(module, &file));
    return module->count ? read_signatures(module) : CUBE_OK;
}

cube_status cube__read_module(cube_module *module, size_t size) {
    module->size = size;
    module->format = cube__spirv_format.matches(module->bytes, size) ? &cube__spirv_format
                     : cube__ptx_format.matches(module->bytes, size) ? &cube__ptx_format
                                                                     : NULL;
    TRY(module->format                            ? read_portable(module)
        : cube__is_host_code(module->bytes, size) ? cube__read_host_code(module, size)
                                                  : read_cubin(module, size));
    if (module->count == 0)
        return FAIL(CUBE_ERROR_INVALID, "it has no cube_kernel");
    for (size_t place = 0; place < module->count; place++)
        TRY(link_entry(module, place));
    return CUBE_OK;
}

void cube__destroy_module(cube_module *module) {
    if (module->library)
        module->client->backend->unload(module->client, module);
    for (size_t i = 0; i < module->count; i++) {
        cube_signature_free(module->entries[i].signature);
        free(module->entries[i].made_symbol);
        free(module->entries[i].function);
    }
    for (size_t i = 0; i < module->variable_count; i++)
        free(module->variables[i].data);
    free(module->variables);
    if (module->object)
        (void)dlclose(module->object);
    free(module->includes);
    free(module->entries);
    free(module->manifest);
    free(module->bytes);
    free(module);
}
