/* A kernel's attributes, as constants in its body. Elsewhere they are 0. */
#ifndef CUBE_DETAIL_KERNEL_ATTRIBUTES_H
#define CUBE_DETAIL_KERNEL_ATTRIBUTES_H

#include "../../types.h"

/* The body's first parameter hides this declaration, and carries the kernel's attributes in its
 * type, where macros in the body can read them as constants. */
extern char (*cube__traits)[1];
#define CUBE__TRAITS(id) \
    char(*cube__traits)[1 + CUBE__CAT(id, _flags) + \
                        256 * (CUBE__CAT(id, _units) + 2048 * CUBE__CAT(id, _lanes))]
#define CUBE__KERNEL_FLAGS ((uint32_t)(sizeof *cube__traits - 1) % 256)
#define CUBE__KERNEL_UNITS ((uint32_t)(sizeof *cube__traits - 1) / 256 % 2048)
#define CUBE__KERNEL_LANES ((uint32_t)(sizeof *cube__traits - 1) / 256 / 2048)

#endif
