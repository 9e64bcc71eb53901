/* DLPack import and export, without copies. It needs the standard dlpack.h: either on the include
 * path as <dlpack/dlpack.h>, or included first, as from PyTorch's <ATen/dlpack.h>. */
#ifndef CUBE_DLPACK_H
#define CUBE_DLPACK_H

#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

#include "detail/abi/dlpack.h"

/* Borrows the memory, as cube_wrap does. */
static inline cube_status cube_wrap_dlpack(cube_client *client, cube_tensor *tensor,
                                           const DLTensor *given) {
    return cube__dl_within(__func__, cube__import(client, tensor, given, NULL, NULL, NULL));
}

/* Takes the tensor over, as cube_adopt does, and waits on the device for the work on `stream`,
 * which may be NULL. On failure it is still the caller's. */
static inline cube_status cube_from_dlpack(cube_client *client, cube_tensor *tensor,
                                           DLManagedTensor *given, void *stream) {
    return cube__dl_within(__func__, cube__import(client, tensor, given ? &given->dl_tensor : NULL,
                                                  stream, cube__delete_managed, given));
}

/* Lends any view to a consumer that works on `stream`, as cube_lend does, until its deleter runs.
 */
static inline cube_status cube_to_dlpack(cube_client *client, DLManagedTensor **made,
                                         cube_tensor tensor, void *stream) {
    if (cube_is_read_only(tensor) && made) {
        *made = NULL;
        return cube_fail(CUBE_ERROR_INVALID,
                         "cube_to_dlpack: the tensor is read-only, which only "
                         "cube_to_dlpack_versioned can say; that needs DLPack 1.0");
    }
    CUBE__EXPORT_AS(DLManagedTensor, cube__end_managed);
    return CUBE_OK;
}

/* The same for DLPack 1.0 and later, whose read-only flag is kept. */
#ifdef DLPACK_MAJOR_VERSION
static inline cube_status cube_from_dlpack_versioned(cube_client *client, cube_tensor *tensor,
                                                     struct DLManagedTensorVersioned *given,
                                                     void *stream) {
    const bool known = given && given->version.major == DLPACK_MAJOR_VERSION;
    const cube_status status = cube__import(client, tensor, known ? &given->dl_tensor : NULL,
                                            stream, cube__delete_versioned, given);
    if (given && !known)
        return cube_fail(CUBE_ERROR_UNSUPPORTED, "%s: the tensor has version %u, not %d", __func__,
                         given->version.major, DLPACK_MAJOR_VERSION);
    if (status == CUBE_OK && given->flags & DLPACK_FLAG_BITMASK_READ_ONLY)
        *tensor = cube_read_only(*tensor);
    return cube__dl_within(__func__, status);
}

static inline cube_status cube_to_dlpack_versioned(cube_client *client,
                                                   struct DLManagedTensorVersioned **made,
                                                   cube_tensor tensor, void *stream) {
    CUBE__EXPORT_AS(struct DLManagedTensorVersioned, cube__end_versioned);
    (*made)->version.major = DLPACK_MAJOR_VERSION;
    (*made)->version.minor = DLPACK_MINOR_VERSION;
    (*made)->flags = cube_is_read_only(tensor) ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
    return CUBE_OK;
}
#endif

#endif
