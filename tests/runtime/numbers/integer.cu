/* The integer operations on every integer type: all pairs of 8-bit values, and samples of the rest.
 */
#include "../harness/reference.h"

/* `d` is b, or 1 in place of 0. */
// clang-format off
#define OPERATIONS(X) \
    X(OP_REM, cube_rem(a, d))                       X(OP_MOD, cube_mod(a, d)) \
    X(OP_DIV_FLOOR, cube_div_floor(a, d))           X(OP_DIV_CEIL, cube_div_ceil(a, d)) \
    X(OP_ADD, cube_wrapping_add(a, b))              X(OP_SATURATING_ADD, cube_saturating_add(a, b)) \
    X(OP_SUB, cube_wrapping_sub(a, b))              X(OP_SATURATING_SUB, cube_saturating_sub(a, b)) \
    X(OP_MUL, cube_wrapping_mul(a, b))              X(OP_SATURATING_MUL, cube_saturating_mul(a, b)) \
    X(OP_MIN, cube_min(a, b))                       X(OP_MAX, cube_max(a, b)) \
    X(OP_MUL_HI, cube_mul_hi(a, b))                 X(OP_ABS, cube_abs(a)) \
    X(OP_POPCOUNT, cube_popcount(a))                X(OP_BIT_REVERSE, cube_bit_reverse(a)) \
    X(OP_CLZ, cube_clz(a))                          X(OP_CTZ, cube_ctz(a))
// clang-format on
#define RESULTS 18
#define DIVISIONS 4
#define AS_OPERATION(op, call) op,
#define AS_NAME(op, call) #call,
#define AS_CALL(op, call) call,

#define CUBE_TYPES CUBE_INTS
#include CUBE_GENERIC_BEGIN

cube_kernel(integers, cube_in(T, x, 2), cube_out(T, y, 2)) {
    const T a = cube_load(x, 0, ABSOLUTE_POS);
    const T b = cube_load(x, 1, ABSOLUTE_POS);
    const T d = (T)(b ? b : 1);
    const T results[RESULTS] = {OPERATIONS(AS_CALL)};
    for (u32 i = 0; i < RESULTS; i++)
        cube_store(y, ABSOLUTE_POS, i, results[i]);
}

TEST(integer_operations_are_exact) {
    static const operation ops[RESULTS] = {OPERATIONS(AS_OPERATION)};
    static const char *const names[RESULTS] = {OPERATIONS(AS_NAME)};
    enum { COUNT = sizeof(T) == 1 ? 256 * 256 : 8192 };
    const cube_dtype dtype = cube_dtype_of(T);
    const number *x = sample_pairs(dtype, COUNT);
    const cube_tensor y = zeros(dtype, cube_shape(COUNT, RESULTS));
    OK(cube_launch(client, integers, cube_grid(cube_xyz(COUNT / 256), cube_xyz(256)),
                   matrix_of(dtype, x, 2, COUNT), y));
    const number *actual = values_of(HERE, y);
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t k = 0; k < RESULTS; k++) {
            const number b = k < DIVISIONS && x[COUNT + i] == 0 ? 1 : x[COUNT + i];
            expect_same(HERE, names[k], i, *actual++, applied(ops[k], dtype, x[i], b));
        }
    }
}

#include CUBE_GENERIC_END
