/* Going along a packed line in aligned vectors, wherever it begins. */
#ifndef CUBE_KERNELS_COMMON_VECTORS_H
#define CUBE_KERNELS_COMMON_VECTORS_H

#include <cube/kernels.h>

/* A line is a head, a body of whole vectors, and a tail. The cube's first units take one element of
 * the head or the tail each, at `edge`; for the rest that is past the line. */
typedef struct vector_cut {
    u32 head, body, edge;
} vector_cut;

/* `lead` is the line's misalignment. The head and the tail have at least `margin` elements, which
 * is 0 or one vector. */
cube_fn vector_cut cut_for_vectors(u32 lead, u32 length, u32 lanes, u32 margin) {
    const u32 head = cube_min((lanes - lead) % lanes + margin, length);
    const u32 body = length - head < margin ? 0 : (length - head - margin) / lanes * lanes;
    const vector_cut cut = {head, body, UNIT_POS < head ? UNIT_POS : body + UNIT_POS};
    return cut;
}

#endif
