/* The entries of a GPU's module from cube_compile: see detail/abi/description.h. */
#include <cube/detail/abi/description.h>
#include <string.h>

#include "module.h"

static const char suffix[] = "_description";

typedef cube__description description;

bool cube__is_wanted_variable(const char *name, size_t size) {
    const size_t length = strlen(name);
    if (size == sizeof(cube__noted_need))
        return strstr(name, "cube__pool_note");
    return size == sizeof(description) && strstr(name, "cube__") && length > strlen(suffix) &&
           strcmp(name + length - strlen(suffix), suffix) == 0;
}

/* The list doubles when its length is a power of two. A name follows its data. */
cube_status cube__add_variable(cube_module *module, const char *name, size_t size, void **data) {
    const size_t count = module->variable_count;
    variable *list = count & (count - 1)
                         ? module->variables
                         : realloc(module->variables, (2 * count + 1) * sizeof *list);
    module->variables = list ? list : module->variables;
    if (!list || !(*data = calloc(size + strlen(name) + 1, 1)))
        return cube__out_of_memory();
    list[module->variable_count++] =
        (variable){memcpy((char *)*data + size, name, strlen(name) + 1), size, *data};
    return CUBE_OK;
}

static const void *variable_at(const cube_module *file, size_t index, size_t size) {
    return file->variables[index].size == size ? file->variables[index].data : NULL;
}

static const description *description_at(const cube_module *file, size_t index) {
    const description *found = variable_at(file, index, sizeof *found);
    return found && !(found->flags & CUBE__SKIPPED) ? found : NULL;
}

static void add_notes(cube__pool_need *needs, const description *from, const cube_module *file) {
    for (size_t i = 0; i < file->variable_count; i++) {
        const cube__noted_need *note = variable_at(file, i, sizeof *note);
        for (size_t part = 0; note && part < CUBE__NEEDS_OF_POOL; part++) {
            cube__pool_need *need = &needs[part];
            if (note->owner != from->owners[part])
                continue;
            if (note->level >= CUBE__POOL_LEVELS)
                need->kept += note->bytes;
            else if (need->levels[note->level] < note->bytes)
                need->levels[note->level] = note->bytes;
            need->spare = need->spare < note->spare ? note->spare : need->spare;
            need->hopper |= note->hopper;
        }
    }
}

static const char *name_in(const char *field, bool *is_sound) {
    *is_sound = *is_sound && field[CUBE__NAME_BYTES - 1] == '\0';
    return field[0] ? field : NULL;
}

static cube_status read_entry(module_entry *entry, const cube_module *file, size_t index) {
    const description *from = description_at(file, index);
    const char *name = file->variables[index].name;
    if (from->version != CUBE__DESCRIPTION_VERSION)
        return FAIL(CUBE_ERROR_UNSUPPORTED,
                    "its descriptions have version %u, and libcube %s reads %d", from->version,
                    CUBE_VERSION, CUBE__DESCRIPTION_VERSION);
    bool is_sound = from->name[0] && !from->parameters[CUBE__MAX_PARAMETERS].name[0];
    cube__parameter parameters[CUBE__MAX_PARAMETERS + 1] = {0};
    cube_kernel kernel = {CUBE__ABI_VERSION,
                          from->flags,
                          name_in(from->name, &is_sound),
                          .types = {from->types[0], from->types[1]},
                          .constant_count = from->constant_count,
                          .parameters = parameters,
                          .argument_bytes = from->argument_bytes,
                          .needs = from->needs,
                          .resident = from->resident,
                          .group = from->group,
                          .extension.bytes = sizeof(cube__extension)};
    memcpy(kernel.constants, from->constants, sizeof kernel.constants);
    memcpy(kernel.units, from->units, sizeof kernel.units);
    memcpy(kernel.cluster, from->cluster, sizeof kernel.cluster);
    for (size_t i = 0; i < CUBE__MAX_CONSTANTS; i++)
        kernel.extension.constant_names[i] = name_in(from->constant_names[i], &is_sound);
    for (size_t i = 0; is_sound && from->parameters[i].name[0]; i++) {
        parameters[i] = (cube__parameter){name_in(from->parameters[i].name, &is_sound),
                                          from->parameters[i].kind,
                                          from->parameters[i].dtype,
                                          from->parameters[i].alignment,
                                          from->parameters[i].rank,
                                          .offset = from->parameters[i].offset};
        memcpy(parameters[i].details, from->parameters[i].details, sizeof parameters[i].details);
        is_sound = is_sound && cube__is_sound_parameter(&parameters[i], kernel.argument_bytes);
    }
    if (!is_sound || !cube__is_sound_kernel(&kernel) ||
        (cube__has_pool(&kernel) && !kernel.units[0]))
        return FAIL(CUBE_ERROR_INVALID, "it is damaged: %.200s is unsound", name);
    for (size_t part = 0; part < CUBE__NEEDS_OF_POOL && cube__has_pool(&kernel); part++)
        kernel.extension.pool_needs[part] = &entry->pool_needs[part];
    add_notes(entry->pool_needs, from, file);
    TRY(cube__copy_instance(entry, &kernel));
    if (!(entry->function = strdup(name)))
        return cube__out_of_memory();
    memcpy(entry->function + strlen(name) - strlen(suffix), "_gpu", sizeof "_gpu");
    return CUBE_OK;
}

/* The symbols are in no order, and a launch takes the file's first instance that fits. */
cube_status cube__read_descriptions(cube_module *module) {
    size_t count = 0;
    for (size_t i = 0; i < module->variable_count; i++)
        count += description_at(module, i) != NULL;
    if (count && !(module->entries = calloc(2 * count, sizeof *module->entries)))
        return cube__out_of_memory();
    for (uint32_t after = 0; module->count < count;) {
        size_t next = module->variable_count;
        uint32_t least = UINT32_MAX;
        for (size_t i = 0; i < module->variable_count; i++) {
            const description *each = description_at(module, i);
            if (each && each->owners[0] > after && each->owners[0] <= least)
                least = each->owners[0], next = i;
        }
        if (next == module->variable_count)
            return FAIL(CUBE_ERROR_INVALID, "it is damaged: two of its kernels have one number");
        TRY(read_entry(&module->entries[module->count++], module, next));
        after = least;
    }
    return CUBE_OK;
}
