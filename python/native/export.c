/* Lends cube's own tensors to Python, as DLPack's capsules. */
#include "dlpack_structs.h"

#include <cube/dlpack.h>

/* From Python's stable ABI. Declared here, one build serves every version and needs no Python.h. */
void *PyCapsule_New(void *pointer, const char *name, void (*destroy)(void *capsule));
int PyCapsule_IsValid(void *capsule, const char *name);
void *PyCapsule_GetPointer(void *capsule, const char *name);

static const char plain_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

/* A consumer renames the capsule when it takes the tensor over. */
static void destroy(void *capsule) {
    if (PyCapsule_IsValid(capsule, plain_name))
        cube__delete_managed(PyCapsule_GetPointer(capsule, plain_name));
    if (PyCapsule_IsValid(capsule, versioned_name))
        cube__delete_versioned(PyCapsule_GetPointer(capsule, versioned_name));
}

CUBE__API cube_status cube_python_lend(cube_client *client, void **managed,
                                       const cube_tensor *tensor, void *stream, bool versioned) {
    return versioned ? cube_to_dlpack_versioned(client, (struct DLManagedTensorVersioned **)managed,
                                                *tensor, stream)
                     : cube_to_dlpack(client, (DLManagedTensor **)managed, *tensor, stream);
}

/* The caller holds Python's lock. */
CUBE__API void *cube_python_capsule(void *managed, bool versioned) {
    return PyCapsule_New(managed, versioned ? versioned_name : plain_name, destroy);
}
