/* The primitives that each target supplies. Everything above this layer is the same on all.
 *
 *   cube__unit_at, cube__cube_at, cube__units_on, cube__cubes_on   positions and sizes on an axis
 *   cube__unit, cube__cube, cube__absolute                         flat positions
 *   cube__fail, cube__fail_bounds                                  record a fault and stop
 *   cube__trace                                                    show the simulator an access
 *   cube__barrier, cube__fence, cube__poll                         waiting and ordering
 *   cube__collect, cube__shuffle, cube__ballot                     values from other units
 *   cube__atomic_read, _write, _swap_if, _native                   atomics on words
 *   CUBE__SHARED_MEMORY, cube__dynamic_shared, cube__swizzled      shared memory */
#ifndef CUBE_DETAIL_TARGET_TARGET_H
#define CUBE_DETAIL_TARGET_TARGET_H

#include "../abi/async.h"
#include "../number/combine.h"

/* What a view knows about where it came from. It is constant after inlining, and folds away. */
typedef struct cube__origin {
    const char *name;
    uint32_t flags; /* CUBE__UNCHECKED, CUBE__DENY_CHECKS, CUBE__TILED and those below */
} cube__origin;

/* CUBE__REMOTE is the shared memory of another cube. */
enum { CUBE__IN_SHARED = 4, CUBE__SWIZZLED = 256, CUBE__REMOTE = 512 };

CUBE__INLINE cube__site cube__site_at(const char *file, uint32_t line) {
    const cube__site site = {file, line};
    return site;
}
#define CUBE__HERE cube__site_at(__FILE__, __LINE__)

#ifdef __CUDA_ARCH__
#include "cuda/unit.h"

#include "cuda/collective.h"
#include "cuda/memory.h"
#else
#include "cpu/unit.h"

#include "cpu/memory.h"
#endif

#endif
