/* What a running unit can do on every target: know its place, fail, wait, and share memory. */
#ifndef CUBE_DETAIL_KERNEL_UNIT_H
#define CUBE_DETAIL_KERNEL_UNIT_H

#include "../../feature.h"
#include "../abi/staging.h"
#include "../number/combine.h"
#include "attributes.h"

/* What a view knows about where it came from. It is constant after inlining, and folds away. */
typedef struct cube__origin {
    const char *name;
    CUBE__LOOSE uint32_t
        flags; /* CUBE__UNCHECKED, CUBE__DENY_CHECKS, CUBE__TILED and those below */
} cube__origin;

/* These are a view's alone, so a kernel's flags may have the same bits. CUBE__REMOTE is the shared
 * memory of another cube, and CUBE__DYNAMIC that which the launch sizes. */
enum { CUBE__IN_SHARED = 4, CUBE__SWIZZLED = 256, CUBE__REMOTE = 512, CUBE__DYNAMIC = 1024 };
enum { CUBE__STREAMED = 2048 };

CUBE__INLINE cube__site cube__site_at(const char *file, uint32_t line) {
    const cube__site site = {file, line};
    return site;
}
#define CUBE__HERE cube__site_at(__FILE__, __LINE__)

/* Small scratch is static shared memory, which the tile operations of one size use in turn. */
#define CUBE__SCRATCH_GRAIN 256
#define CUBE__SMALL_SCRATCH 4096

#include CUBE__TARGET_UNIT

#endif
