/* A kernel's attributes, as constants in its body. Elsewhere they are 0. */
#ifndef CUBE_DETAIL_KERNEL_ATTRIBUTES_H
#define CUBE_DETAIL_KERNEL_ATTRIBUTES_H

#include "../../types.h"

/* The body's first parameter hides this declaration, and carries the kernel's attributes in its
 * type, where macros in the body can read them as constants. */
extern short (*cube__attributes)[1][1][1][1];
#define CUBE__IN_BODY (sizeof *****cube__attributes == sizeof(char))
#define CUBE__ATTRIBUTES(id) \
    char(*cube__attributes)[1 + (size_t)CUBE__CAT(id, _flags)][1 + CUBE__CAT(id, _units)] \
                           [1 + CUBE__CAT(id, _lanes)][1 + CUBE__CAT(id, _stages)]
#define CUBE__KERNEL_FLAGS CUBE__OUTER_EXTENT(*cube__attributes)
#define CUBE__KERNEL_UNITS CUBE__OUTER_EXTENT(**cube__attributes)
#define CUBE__KERNEL_LANES CUBE__OUTER_EXTENT(***cube__attributes)
#define CUBE__KERNEL_STAGES CUBE__OUTER_EXTENT(****cube__attributes)

/* The second hides this one, and its type tells which kernel a line is in. */
extern void *cube__owner;

#endif
