/* Single numbers on the portable target. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_NUMBERS_H
#define CUBE_DETAIL_TARGET_PORTABLE_NUMBERS_H

#define CUBE__WITHOUT_INT128
#include "../cpu/numbers.h"

#undef CUBE__LIBM
#define CUBE__LIBM(function) ::function

#endif
