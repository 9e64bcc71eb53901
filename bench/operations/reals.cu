/* The maths functions, on vectors. Those that call the C library, lane by lane, have one row each
 * for one and for two operands. */
#include "operations.h"

#define CUBE_TYPES f32, f64
#define CUBE_CONFIGS (8)
#include CUBE_GENERIC_BEGIN

VECTOR_OPERATION(fma, cube_fma(a, b, a));
VECTOR_OPERATION(fmax, cube_fmax(a, b));
VECTOR_OPERATION(copysign, cube_copysign(a, b));
VECTOR_OPERATION(floor, cube_floor(a));
VECTOR_OPERATION(ceil, cube_ceil(a));
VECTOR_OPERATION(trunc, cube_trunc(a));
VECTOR_OPERATION(round, cube_round(a));
VECTOR_OPERATION(rint, cube_rint(a));
VECTOR_OPERATION(sqrt, cube_sqrt(a));
VECTOR_OPERATION(rsqrt, cube_rsqrt(a));
VECTOR_OPERATION(exp, cube_exp(a));
VECTOR_OPERATION(exp2, cube_exp2(a));
VECTOR_OPERATION(log, cube_log(a));
VECTOR_OPERATION(tanh, cube_tanh(a));
VECTOR_OPERATION(erf, cube_erf(a));
VECTOR_OPERATION(sin, cube_sin(a));
VECTOR_OPERATION(pow, cube_pow(a, b));
VECTOR_OPERATION(fast_exp, cube_fast_exp(a));
VECTOR_OPERATION(fast_exp2, cube_fast_exp2(a));
VECTOR_OPERATION(fast_log2, cube_fast_log2(a));
VECTOR_OPERATION(fast_erf, cube_fast_erf(a));
VECTOR_OPERATION(fast_sin, cube_fast_sin(a));
VECTOR_OPERATION(fast_pow, cube_fast_pow(a, b));

#include CUBE_GENERIC_END
