/* What the library needs to know about tensor values, apart from their memory. */
#ifndef CUBE_HOST_TENSOR_VIEW_H
#define CUBE_HOST_TENSOR_VIEW_H

#include "../core/dtype.h"

/* Bits of a tensor's private flags. */
enum { TENSOR_NONE = 1, TENSOR_ALIAS = 2, TENSOR_READ_ONLY = 4 };

/* What a failed call leaves in place of a tensor. */
cube_tensor cube__failed_tensor(void);

/* Fails, with its sentence, if the tensor carries an error or its public fields make no sense. */
cube_status cube__check_view(const cube_tensor *tensor);

/* Fails unless the shape has a legal rank and extents whose product fits. */
cube_status cube__count_shape(const cube_shape *shape, size_t *elements);

/* Sets the tensor's rank and shape, and strides that pack it in row-major order. */
void cube__pack(cube_tensor *tensor, const cube_shape *shape);

/* The elements from the first to one past the last, or false if that overflows. */
bool cube__span(const cube_tensor *tensor, size_t *elements);

/* cube_elements and cube_is_contiguous, without copying the tensor. */
size_t cube__elements(const cube_tensor *tensor);
bool cube__is_contiguous(const cube_tensor *tensor);

#endif
