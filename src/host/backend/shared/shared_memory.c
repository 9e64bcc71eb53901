#include "shared_memory.h"

void cube__reset_shared(shared_layout *layout, size_t dynamic_bytes) {
    layout->dynamic_bytes = dynamic_bytes;
    layout->static_bytes = 0;
    layout->count = 0;
}

size_t cube__place_shared(shared_layout *layout, const void *key, size_t *bytes,
                          cube_fault *fault) {
    if (!key) {
        *bytes = layout->dynamic_bytes;
        return 0;
    }
    size_t end = layout->dynamic_bytes;
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->views[i].key == key)
            return layout->views[i].offset;
        end = layout->views[i].offset + layout->views[i].bytes;
    }
    const size_t left = HOST_SHARED_BYTES - layout->dynamic_bytes;
    const size_t limit = left < CUBE__STATIC_SHARED_BYTES ? left : CUBE__STATIC_SHARED_BYTES;
    if (layout->static_bytes + *bytes > limit || layout->count == MOST_SHARED_VIEWS) {
        fault->kind = CUBE_FAULT_SHARED;
        fault->index = layout->static_bytes + *bytes;
        fault->extent = layout->count == MOST_SHARED_VIEWS ? layout->static_bytes : limit;
        return SIZE_MAX;
    }
    const size_t offset = (end + SHARED_ALIGNMENT - 1) / SHARED_ALIGNMENT * SHARED_ALIGNMENT;
    layout->static_bytes += *bytes;
    layout->views[layout->count].key = key;
    layout->views[layout->count].offset = offset;
    layout->views[layout->count++].bytes = *bytes;
    return offset;
}
