/* Softmax works in powers of two, which a GPU has an instruction for. */
#ifndef CUBE_KERNELS_COMMON_EXPONENT_H
#define CUBE_KERNELS_COMMON_EXPONENT_H

#define LOG2_E 1.44269504088896340736

#endif
