/* Dtypes as descriptors hold them, which is as plain numbers. */
#ifndef CUBE_HOST_CORE_DTYPE_H
#define CUBE_HOST_CORE_DTYPE_H

#include "error.h"

static inline bool cube__is_struct(uint32_t dtype) {
    return cube_traits_of((cube_dtype)dtype).kind == CUBE_CLASS_STRUCT;
}

static inline bool cube__is_quantised(uint32_t dtype) {
    return cube_traits_of((cube_dtype)dtype).kind == CUBE_CLASS_QUANTISED;
}

/* "f32", or "a struct of 18 bytes". */
text cube__dtype_text(uint32_t dtype);

#endif
