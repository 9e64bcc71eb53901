/* What vectors of any type can do, at 8 lanes and at 16. */
#include "operations.h"

#define CUBE_TYPES f32, bf16, f16, i32, i8
#define CUBE_CONFIGS (8), (16)
#include CUBE_GENERIC_BEGIN

#define SPLAT(value) cube_vec_splat(T, cube_const(0), value)

VECTOR_OPERATION(copy, a);
VECTOR_OPERATION(load_or, cube_load_vec_or(x, at + 1, cube_const(0), 0));
VECTOR_OPERATION(i8_and_back, cube_vec_cast(cube_compute(T), cube_vec_cast(i8, a)));
VECTOR_OPERATION(i32_and_back, cube_vec_cast(cube_compute(T), cube_vec_cast(i32, a)));
VECTOR_OPERATION(f32_and_back, cube_vec_cast(f32, a));
VECTOR_OPERATION(bf16_and_back, cube_vec_cast(bf16, cube_vec_cast(f32, a)));
VECTOR_OPERATION(f16_and_back, cube_vec_cast(f16, cube_vec_cast(f32, a)));

/* A narrow float computes as f32 does. */
#if cube_type_is(T, f32) || cube_type_is(T, i32) || cube_type_is(T, i8)
#define OR_SKIP VECTOR_OPERATION
#else
#define OR_SKIP(name, ...) cube_skip(vector_##name)
#endif
OR_SKIP(add, a + b);
OR_SKIP(multiply, a *b);
OR_SKIP(divide, a / b);
OR_SKIP(splat, a + SPLAT(at));
OR_SKIP(select, cube_vec_select(a < b, a, 1));
OR_SKIP(max, cube_max(a, b));
OR_SKIP(abs, cube_abs(a));
OR_SKIP(mod, cube_mod(a, b));
OR_SKIP(any, cube_vec_any(a < b) ? a : b);
OR_SKIP(sum, SPLAT(cube_vec_sum(a)));
OR_SKIP(vec_max, SPLAT(cube_vec_max(a)));
OR_SKIP(dot, SPLAT(cube_vec_dot(a, b)));
#if cube_const(0) == 8
OR_SKIP(shuffle, cube_vec_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11));
#else
OR_SKIP(shuffle, cube_vec_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
#endif
OR_SKIP(lookup, cube_vec_lookup(a, cube_vec_pack(T, b)));
#undef OR_SKIP

#include CUBE_GENERIC_END
