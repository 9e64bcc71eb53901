/* The descriptors that `cube export` stores in a cubin, as text. docs/modules.md has the format. */
#include <errno.h>
#include <string.h>

#include "module.h"

enum { MANIFEST_VERSION = 2 };
#define STORED_FLAGS \
    (CUBE__UNCHECKED | CUBE__DENY_CHECKS | CUBE__TILED | CUBE__DEPENDENT | CUBE__POOLED)

/* A line's numbers, in order. */
#define KERNEL_FIELDS(field) \
    field(flags) field(needs) field(argument_bytes) field(types[0]) field(types[1]) \
        field(units[0]) field(units[1]) field(units[2]) field(cluster[0]) field(cluster[1]) \
            field(cluster[2]) field(resident) field(group) field(constant_count)
#define PARAMETER_FIELDS(field) \
    field(kind) field(dtype) field(alignment) field(rank) field(offset) field(details[0]) \
        field(details[1]) field(details[2]) field(details[3])

#define WRITE_FIELD(name) (void)fprintf(to, " %llu", (unsigned long long)source->name);

static void write_parameter(FILE *to, const cube__parameter *source) {
    (void)fprintf(to, "parameter %s", source->name);
    PARAMETER_FIELDS(WRITE_FIELD)
    (void)fputc('\n', to);
}

void cube__begin_manifest(FILE *to) {
    (void)fprintf(to, "cube-module %d\n", MANIFEST_VERSION);
}

void cube__add_to_manifest(FILE *to, const char *symbol, const cube_kernel *source) {
    (void)fprintf(to, "kernel %s", symbol);
    KERNEL_FIELDS(WRITE_FIELD)
    for (uint32_t i = 0; i < source->constant_count; i++)
        WRITE_FIELD(constants[i])
    const pool_demand pool = cube__pool_demand(source);
    if (cube__has_pool(source))
        (void)fprintf(to, " %zu %zu %zu", pool.certain, pool.likely - pool.certain, pool.spare);
    (void)fputc('\n', to);
    for (const cube__parameter *each = source->parameters; each->name; each++)
        write_parameter(to, each);
}

typedef struct reader {
    char *rest;
    bool failed;
} reader;

static const char *read_word(reader *from) {
    const char *word = strtok_r(NULL, " \n", &from->rest);
    return word ? word : "";
}

static uint64_t read_number(reader *from, size_t bytes) {
    const char *word = read_word(from);
    errno = 0;
    const uint64_t number = strtoull(word, NULL, 10);
    if (!*word || word[strspn(word, "0123456789")] || errno || (bytes == 4 && number > UINT32_MAX))
        from->failed = true;
    return number;
}

#define READ_FIELD(name) \
    target->name = (__typeof__(target->name))read_number(from, sizeof target->name);

bool cube__is_sound_kernel(const cube_kernel *kernel) {
    const uint32_t *units = kernel->units, *cluster = kernel->cluster;
    return kernel->constant_count <= CUBE__MAX_CONSTANTS &&
           !(kernel->flags & CUBE__KNOWN_FLAGS & ~(uint32_t)STORED_FLAGS) &&
           kernel->argument_bytes <= CUBE__MAX_BLOCK_BYTES &&
           (cluster[0] | cluster[1] | cluster[2]) < 2 * CUBE__MAX_CLUSTER &&
           cube__cluster_size(kernel) - 1 < CUBE__MAX_CLUSTER &&
           (units[0] | units[1] | units[2]) < 2 * MAX_UNITS &&
           (!units[0] || (units[1] && units[2]));
}

static void read_kernel(reader *from, cube_kernel *target) {
    target->version = CUBE__ABI_VERSION;
    KERNEL_FIELDS(READ_FIELD)
    from->failed = from->failed || !cube__is_sound_kernel(target);
    for (uint32_t i = 0; i < target->constant_count && !from->failed; i++)
        READ_FIELD(constants[i])
}

/* Version 1 has no pools, and in it the flag's bit is a stray one. */
static void read_pool(reader *from, module_entry *entry, uint64_t version) {
    cube_kernel *kernel = &entry->kernel;
    kernel->flags &= version > 1 ? UINT32_MAX : ~(uint32_t)CUBE__POOLED;
    if (!cube__has_pool(kernel))
        return;
    entry->pool_needs[0].kept = (uint32_t)read_number(from, sizeof(uint32_t));
    entry->pool_needs[1].kept = (uint32_t)read_number(from, sizeof(uint32_t));
    entry->pool_needs[0].spare = (uint32_t)read_number(from, sizeof(uint32_t));
    kernel->extension = (cube__extension){.bytes = sizeof kernel->extension,
                                          .pool_needs = {entry->pool_needs, entry->pool_needs + 1}};
    from->failed = from->failed || !kernel->units[0] ||
                   kernel->argument_bytes < sizeof(cube__header) + sizeof(cube__allowance);
}

/* Whether a launch can fill the parameter in without leaving the argument block. */
bool cube__is_sound_parameter(const cube__parameter *parameter, size_t block) {
    const size_t size = cube_dtype_size((cube_dtype)parameter->dtype);
    const size_t sizes = parameter->rank ? 2 * (size_t)parameter->rank : 1;
    const size_t bytes = parameter->kind >= CUBE__INPUT ? sizeof(size_t) * (1 + sizes) : size;
    const uint64_t map = parameter->details[CUBE__BOX_MAP];
    const size_t maps = cube__is_streamed(parameter) ? CUBE__BOX_KINDS : cube__has_box(parameter);
    if (maps &&
        (parameter->rank < 2 || parameter->rank > CUBE__MAX_BULK_RANK || map >= block ||
         maps * sizeof(cube__tensor_map) > block - map || map % sizeof(cube__tensor_map) != 0))
        return false;
    if (cube__is_streamed(parameter) &&
        parameter->details[CUBE__MAPS_BUILT] > map - sizeof(uint32_t))
        return false;
    for (uint32_t axis = 0; parameter->kind == CUBE__PART && axis < parameter->rank; axis++)
        if (axis >= 3 || !parameter->details[axis])
            return false;
    return parameter->kind >= CUBE__SCALAR && parameter->kind <= CUBE__PART && size &&
           (parameter->kind != CUBE__SCALAR || !cube__is_struct(parameter->dtype)) &&
           (parameter->kind < CUBE__INPUT || parameter->offset % sizeof(size_t) == 0) &&
           parameter->rank <= CUBE_MAX_RANK && parameter->offset + bytes <= block;
}

static void read_parameter(reader *from, cube__parameter *target, size_t block) {
    target->name = read_word(from);
    PARAMETER_FIELDS(READ_FIELD)
    from->failed = from->failed || !cube__is_sound_parameter(target, block);
}

/* Moves the entry with this symbol up to `place`, so that entries end in the manifest's order. */
static bool bring_to(cube_module *module, size_t place, const char *symbol) {
    for (size_t i = place; i < module->count; i++) {
        if (strcmp(module->entries[i].symbol, symbol) != 0)
            continue;
        const char *const found = module->entries[i].symbol;
        module->entries[i].symbol = module->entries[place].symbol;
        module->entries[place].symbol = found;
        return true;
    }
    return false;
}

cube_status cube__read_manifest(cube_module *module) {
    reader from = {module->manifest, false};
    const bool titled = strcmp(read_word(&from), "cube-module") == 0;
    const uint64_t version = read_number(&from, sizeof version);
    const char *word = read_word(&from);
    if (titled && !from.failed && version > MANIFEST_VERSION)
        return FAIL(CUBE_ERROR_UNSUPPORTED, "its format has version %llu, and libcube %s reads %d",
                    (unsigned long long)version, CUBE_VERSION, MANIFEST_VERSION);
    for (size_t place = 0; titled && !from.failed && strcmp(word, "kernel") == 0; place++) {
        if (!bring_to(module, place, read_word(&from)))
            return FAIL(CUBE_ERROR_INVALID, "it is damaged: it describes a kernel that it lacks");
        module_entry *entry = &module->entries[place];
        read_kernel(&from, &entry->kernel);
        read_pool(&from, entry, version);
        if (!from.failed)
            TRY(cube__check_flags(&entry->kernel));
        for (size_t i = 0; word = read_word(&from), strcmp(word, "parameter") == 0; i++) {
            if (i == CUBE__MAX_PARAMETERS)
                break;
            read_parameter(&from, &entry->parameters[i], entry->kernel.argument_bytes);
        }
    }
    if (!titled || from.failed || *word)
        return FAIL(CUBE_ERROR_INVALID, "it is damaged: its manifest is unsound");
    return CUBE_OK;
}
