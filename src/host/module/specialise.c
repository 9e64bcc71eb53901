/* Choosing among a kernel's signatures. */
#include <string.h>

#include "../queue/graph.h"
#include "module.h"

/* The chain runs backwards, so of equals the last one seen is the module's first. */
cube_status cube__choose_entry(const cube_kernel *kernel, entry_test *fits, const void *context,
                               const cube_kernel **chosen) {
    const module_entry *best = NULL, *nearest = cube__entry_of(kernel);
    size_t most_passed = 0, passed;
    const cube_kernel *each = kernel;
    do {
        const module_entry *entry = cube__entry_of(each);
        if (best && entry->specificity < best->specificity)
            continue;
        const cube_status status = fits(entry, context, &passed);
        if (status == CUBE_ERROR_MEMORY)
            return status;
        if (status == CUBE_OK) {
            best = entry;
        } else if (passed > most_passed ||
                   (passed == most_passed && entry->specificity <= nearest->specificity)) {
            most_passed = passed;
            nearest = entry;
        }
    } while ((each = each->previous));
    *chosen = &(best ? best : nearest)->kernel;
    if (best)
        return CUBE_OK;
    const cube_status status = fits(nearest, context, &passed);
    return FAIL(status, "%s; the %s is %.300s", cube_last_error(),
                kernel->previous ? "nearest signature" : "signature", nearest->symbol);
}

static bool is_same_instance(const cube_kernel *a, const cube_kernel *b) {
    size_t i = 0;
    for (; a->parameters[i].name && b->parameters[i].name; i++)
        if (a->parameters[i].offset != b->parameters[i].offset ||
            a->parameters[i].kind != b->parameters[i].kind ||
            a->parameters[i].rank != b->parameters[i].rank)
            return false;
    return !a->parameters[i].name && !b->parameters[i].name &&
           memcmp(a->types, b->types, sizeof a->types) == 0 &&
           memcmp(a->constants, b->constants, sizeof a->constants) == 0;
}

static cube_status fits_plan(const module_entry *entry, const void *context, size_t *passed) {
    static const size_t packed = 1;
    const launch_plan *plan = context;
    *passed = 0;
    if (!is_same_instance(&entry->kernel, plan->kernel))
        return CUBE_ERROR_INVALID;
    for (size_t i = 0; entry->parameters[i].name; i++) {
        const cube__parameter *parameter = &entry->parameters[i];
        *passed = i + 1;
        if (parameter->kind < CUBE__INPUT)
            continue;
        const packed_view *view = (const void *)(plan->arguments + parameter->offset);
        const size_t *strides = parameter->rank ? view->sizes + parameter->rank : &packed;
        TRY(cube__in_argument(&entry->kernel, i,
                              cube__check_promises(&entry->signature->parameters[i], view->data,
                                                   view->sizes, strides)));
    }
    return CUBE_OK;
}

cube_status cube__specialise(const cube_kernel *kernel, launch_plan *plan) {
    const cube_kernel *chosen;
    TRY(cube__choose_entry(kernel, fits_plan, plan, &chosen));
    plan->kernel = chosen;
    return CUBE_OK;
}

cube_status cube__use_module(cube_client *client, const cube_kernel *kernel) {
    if (cube__entry_of(kernel)->module->client != client)
        return FAIL(CUBE_ERROR_INVALID, "its module belongs to another client");
    cube__note_use(client, (uintptr_t)cube__entry_of(kernel)->module);
    return CUBE_OK;
}

cube_status cube__check_module_device(const cube_client *client, const cube_kernel *kernel) {
    const module_entry *entry = cube__entry_of(kernel);
    if (!entry->module->library)
        return FAIL(CUBE_ERROR_UNSUPPORTED, "%.300s is code for %s, and the client is on %s",
                    entry->symbol, entry->module->architecture_name, client->info.device);
    return CUBE_OK;
}
