/* How `cube export` builds a kernel file, twice. With CUBE__EXPORT as 1 it is a library that lists
 * its descriptors, and has no code. With 2 it has the bodies, and the command adds entry points. */
#ifndef CUBE_DETAIL_TARGET_CUDA_EXPORT_H
#define CUBE_DETAIL_TARGET_CUDA_EXPORT_H

#undef CUBE__ANNOUNCE
#undef CUBE__GPU_ENTRY
#undef CUBE__GPU_FINDER
#undef CUBE__HOST_ENTRIES
#undef CUBE__HOST_TABLE
#undef CUBE__POOL_PROBE
#undef CUBE__PROBE_FINDER
#define CUBE__POOL_PROBE(id)
#define CUBE__PROBE_FINDER(id) NULL
#define CUBE__GPU_ENTRY(name, id)
#define CUBE__GPU_FINDER(id) NULL
#define CUBE__HOST_ENTRIES(id, covers)
#define CUBE__HOST_TABLE(id) CUBE__ZERO

#if CUBE__EXPORT == 1
#include "../../abi/listing.h"
#else
#define CUBE__ANNOUNCE(id)
#endif

/* The launch has checked the promises. `hints` writes them into a copy of the arguments, which
 * tells the optimiser more than assumptions do. The maps of bulk copies cannot be copied, so a
 * kernel with those has `const &` for its `binding`, and no hints. */
#define CUBE__EXPORTED_ENTRY(symbol, id, binding, hints) \
    extern "C" __global__ void __launch_bounds__(id##_units, \
                                                 cube__resident_here(id##_units, id##_resident)) \
        symbol(const __grid_constant__ id##_arguments given) { \
        CUBE__REQUIRE(id##_built, "this --arch lacks a feature in the kernel's cube_needs"); \
        id##_arguments binding block = given; \
        hints; \
        CUBE__GPU_BODY(id) \
    }
#define CUBE__HINT_ALIGNED(data, bytes) \
    data = (decltype(data))__builtin_assume_aligned(data, bytes);
#define CUBE__HINT_MULTIPLE(size, divisor) size -= size % divisor;
#define CUBE__HINT_FIXED(size, value) size = value;

#endif
