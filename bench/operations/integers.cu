/* The integer operations, on vectors. */
#include "operations.h"

#define CUBE_TYPES i32, i8
#define CUBE_CONFIGS (16)
#include CUBE_GENERIC_BEGIN

VECTOR_OPERATION(shift, a >> 4 & b);
VECTOR_OPERATION(saturating_add, cube_saturating_add(a, b));
VECTOR_OPERATION(mul_hi, cube_mul_hi(a, b));
VECTOR_OPERATION(popcount, cube_popcount(a));
VECTOR_OPERATION(clz, cube_clz(a));
VECTOR_OPERATION(bit_reverse, cube_bit_reverse(a));

#define WORDS(v) cube_bitcast(cube_vec(u32, sizeof v / 4), v)
VECTOR_OPERATION(dot4_i8, cube_bitcast(__typeof__(a), cube_dot4_i8(WORDS(a), WORDS(b), 0)));
VECTOR_OPERATION(dot4_u8_i8, cube_bitcast(__typeof__(a), cube_dot4_u8_i8(WORDS(a), WORDS(b), 0)));

#include CUBE_GENERIC_END
