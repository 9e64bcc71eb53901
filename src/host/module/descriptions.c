/* The entries of a cubin from cube_compile: see detail/abi/description.h. */
#include <cube/detail/abi/description.h>
#include <string.h>

#include "module.h"

#include "cubin.h"

static const char suffix[] = "_description";

/* The variable, if it is of this size and has the word in its name. */
static const void *variable_at(const cubin *file, size_t index, const char *word, size_t size) {
    const char *name = file->names + file->symbols[index].st_name;
    const char *data =
        file->symbols[index].st_size == size && strstr(name, "cube__") && strstr(name, word)
            ? cube__cubin_value(file, index)
            : NULL;
    return (uintptr_t)data % 4 == 0 ? data : NULL;
}

typedef cube__description __attribute__((aligned(4))) description;

static const description *description_at(const cubin *file, size_t index) {
    const description *found = variable_at(file, index, suffix, sizeof *found);
    return found && !(found->flags & CUBE__SKIPPED) ? found : NULL;
}

static void add_notes(cube__pool_need *needs, const description *from, const cubin *file) {
    for (size_t i = 0; i < file->symbol_count; i++) {
        const cube__noted_need *note = variable_at(file, i, "cube__pool_note", sizeof *note);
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

static cube_status read_entry(module_entry *entry, const cubin *file, size_t index) {
    const description *from = description_at(file, index);
    const char *variable = file->names + file->symbols[index].st_name;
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
        return FAIL(CUBE_ERROR_INVALID, "it is damaged: %.200s is unsound", variable);
    for (size_t part = 0; part < CUBE__NEEDS_OF_POOL && cube__has_pool(&kernel); part++)
        kernel.extension.pool_needs[part] = &entry->pool_needs[part];
    add_notes(entry->pool_needs, from, file);
    TRY(cube__copy_instance(entry, &kernel));
    if (!(entry->function = strdup(variable)))
        return cube__out_of_memory();
    memcpy(entry->function + strlen(variable) - strlen(suffix), "_gpu", sizeof "_gpu");
    return CUBE_OK;
}

/* The symbols are in no order, and a launch takes the file's first instance that fits. */
cube_status cube__read_descriptions(cube_module *module, const cubin *file) {
    size_t count = 0;
    for (size_t i = 0; i < file->symbol_count; i++)
        count += description_at(file, i) != NULL;
    if (count && !(module->entries = calloc(2 * count, sizeof *module->entries)))
        return cube__out_of_memory();
    for (uint32_t after = 0; module->count < count;) {
        size_t next = file->symbol_count;
        uint32_t least = UINT32_MAX;
        for (size_t i = 0; i < file->symbol_count; i++) {
            const description *each = description_at(file, i);
            if (each && each->owners[0] > after && each->owners[0] <= least)
                least = each->owners[0], next = i;
        }
        if (next == file->symbol_count)
            return FAIL(CUBE_ERROR_INVALID, "it is damaged: two of its kernels have one number");
        TRY(read_entry(&module->entries[module->count++], file, next));
        after = least;
    }
    return CUBE_OK;
}
