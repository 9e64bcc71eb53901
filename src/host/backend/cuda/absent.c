/* The CUDA backend of a libcube that was built without the toolkit. */
#include "../../core/client.h"

static cube_status refuse(cube_client *client, int ordinal, const cube_client_desc *desc) {
    (void)client, (void)desc;
    return FAIL(CUBE_ERROR_NO_DEVICE, "cuda:%d is missing: this libcube was built without CUDA",
                ordinal);
}

const backend cube__cuda_backend = {.open = refuse};
