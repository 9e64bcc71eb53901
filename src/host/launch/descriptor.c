#include "descriptor.h"

cube_status cube__check_version(const cube_kernel *kernel) {
    if (kernel->version == 0)
        return FAIL(CUBE_ERROR_UNSUPPORTED,
                    "the kernel's descriptor has version 0, which no cube writes");
    if (kernel->version > CUBE__ABI_VERSION)
        return FAIL(
            CUBE_ERROR_UNSUPPORTED,
            "the kernel's descriptor has version %u, and libcube %s reads up to %d; use the "
            "libcube of the headers that compiled it",
            kernel->version, CUBE_VERSION, CUBE__ABI_VERSION);
    return CUBE_OK;
}

/* Version 1 added its flags up, so an attribute that was given twice set a stray bit, and such
 * kernels ran. A new flag must therefore be read only from version 2 on. */
cube_status cube__check_flags(const cube_kernel *instance) {
    const uint32_t unknown = instance->flags & ~(uint32_t)CUBE__KNOWN_FLAGS;
    if (unknown && instance->version > 1)
        return FAIL(CUBE_ERROR_UNSUPPORTED,
                    "it uses a feature that libcube %s lacks (flags 0x%x); use the libcube of the "
                    "headers that compiled it",
                    CUBE_VERSION, unknown);
    return CUBE_OK;
}

text cube__constants_text(const cube_kernel *instance, const char *separator) {
    const cube__extension extension = cube__extension_of(instance);
    text list = {""};
    for (size_t i = 0; i < instance->constant_count; i++) {
        const char *name = extension.constant_names[i];
        cube__append(&list, "%s%s%s%lld", i ? separator : "", name ? name : "", name ? "=" : "",
                     (long long)instance->constants[i]);
    }
    return list;
}

text cube__config_text(const cube_kernel *instance) {
    text config = {""};
    cube__append(&config, "[%s]", cube__constants_text(instance, ", ").chars);
    return config;
}

pool_demand cube__pool_demand(const cube_kernel *instance) {
    const cube__extension extension = cube__extension_of(instance);
    pool_demand demand = {0};
    for (int part = 0; part < CUBE__NEEDS_OF_POOL; part++) {
        const cube__pool_need *need = extension.pool_needs[part];
        if (!need)
            continue;
        demand.likely += need->kept;
        for (int level = 0; level < CUBE__POOL_LEVELS; level++)
            demand.likely += CUBE__ROUND_UP((size_t)need->levels[level], CUBE__POOL_GRAIN);
        demand.certain = part == CUBE__BODY_NEED ? demand.likely : demand.certain;
        demand.spare = need->spare > demand.spare ? need->spare : demand.spare;
        demand.hopper = demand.hopper || need->hopper;
    }
    return demand;
}
