/* Tensors for the benchmarks. */
#include <cube/kernels.h>
#include <sys/mman.h>

#include "bench.h"

cube_extern(fill_random);

enum { HUGE_PAGE = 2 << 20 };

cube_tensor empty_tensor(cube_dtype dtype, size_t count) {
    cube_tensor tensor;
    CUBE_CHECK(cube_empty(client, &tensor, dtype, cube_shape(count)));
    return tensor;
}

cube_tensor random_tensor(cube_dtype dtype, size_t count) {
    static int seed;
    const cube_tensor tensor = empty_tensor(dtype, count);
    CUBE_CHECK(cube_launch(client, fill_random, cube_over(count), tensor, ++seed));
    return tensor;
}

void poison(cube_tensor tensor) {
    const f32 value = NAN;
    cube_tensor one;
    CUBE_CHECK(cube_upload(client, &one, CUBE_F32, cube_shape(1), &value));
    CUBE_CHECK(cube_copy(client, tensor, one));
    CUBE_CHECK(cube_free(client, one));
    CUBE_CHECK(cube_wait(client));
}

void *download(cube_tensor tensor) {
    const size_t bytes = cube_elements(tensor) * cube_dtype_size(tensor.dtype);
    void *host;
    if (posix_memalign(&host, HUGE_PAGE, bytes) != 0)
        abort();
    (void)madvise(host, bytes, MADV_HUGEPAGE); /* or page faults take seconds */
    CUBE_CHECK(cube_read(client, tensor, host, bytes));
    return host;
}
