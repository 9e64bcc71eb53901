/* Integer operations that give one answer on every backend. They take scalars or vectors, and work
 * in host code too, where a zero divisor gives 0. */
#ifndef CUBE_OPS_INTEGER_H
#define CUBE_OPS_INTEGER_H

#include "../detail/number/integer.h"

/* The remainder has the sign of x, and the modulus that of y. A zero divisor is a fault. The lowest
 * integer divided by -1 wraps to itself. The first two take f32 and f64 too, where a zero divisor
 * gives NaN. */
#define cube_rem(x, y) CUBE__REMAINDER(CUBE__REM, "cube_rem", x, y)
#define cube_mod(x, y) CUBE__REMAINDER(CUBE__MOD, "cube_mod", x, y)
#define cube_div_floor(x, y) CUBE__DIVIDE(CUBE__FLOOR, "cube_div_floor", x, y)
#define cube_div_ceil(x, y) CUBE__DIVIDE(CUBE__CEIL, "cube_div_ceil", x, y)

/* In the operands' own type, with no promotion: cube_saturating_add(byte, 1) stops at 255. */
#define cube_wrapping_add(x, y) CUBE__WRAPPING(CUBE__ADD, x, y)
#define cube_wrapping_sub(x, y) CUBE__WRAPPING(CUBE__SUBTRACT, x, y)
#define cube_wrapping_mul(x, y) CUBE__WRAPPING(CUBE__MULTIPLY, x, y)
#define cube_saturating_add(x, y) CUBE__SATURATING(CUBE__ADD, x, y)
#define cube_saturating_sub(x, y) CUBE__SATURATING(CUBE__SUBTRACT, x, y)
#define cube_saturating_mul(x, y) CUBE__SATURATING(CUBE__MULTIPLY, x, y)

/* The upper half of the double-width product. */
#define cube_mul_hi(x, y) \
    CUBE__IN_OWN_TYPE( \
        x, y, (cube__Lane)cube__mul_hi(CUBE__FORMAT, (uint64_t)CUBE__A, (uint64_t)CUBE__B))

/* Set bits, leading zeros and trailing zeros, within the operand's width and as its type. */
#define cube_popcount(x) CUBE__ON_BITS(cube__popcount, x)
#define cube_clz(x) CUBE__ON_BITS(cube__clz, x)
#define cube_ctz(x) CUBE__ON_BITS(cube__ctz, x)
#define cube_bit_reverse(x) CUBE__ON_BITS(cube__bit_reverse, x)

/* sum plus the products of the four bytes of a and b, which have 32 bits, or lanes of 32 bits.
 * It wraps. The last takes a's bytes as unsigned and b's as signed. */
#define cube_dot4_i8(a, b, sum) CUBE__DOT4(int32_t, true, true, a, b, sum)
#define cube_dot4_u8(a, b, sum) CUBE__DOT4(uint32_t, false, false, a, b, sum)
#define cube_dot4_u8_i8(a, b, sum) CUBE__DOT4(int32_t, false, true, a, b, sum)

#endif
