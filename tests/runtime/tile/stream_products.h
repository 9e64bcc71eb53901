/* Tests of one product of staged tiles, over views of every layout. */
#ifndef CUBE_TESTS_STREAM_PRODUCTS_H
#define CUBE_TESTS_STREAM_PRODUCTS_H

#include "products.h"

typedef struct streamed_product {
    const cube_kernel *kernel;
    cube_dtype sums, a, b;
    size_t rows, columns, depth; /* of a step */
    bool a_transposed, b_transposed;
} streamed_product;

/* Three steps of whole tiles, then ragged ones in each layout, and then offsets that are negative.
 */
static inline void try_streamed_product(streamed_product work) {
    for (int i = 0; i < LAYOUTS + 2; i++) {
        const layout lie = i > 0 && i <= LAYOUTS ? (layout)(i - 1) : ALIGNED;
        const size_t rows = work.rows - (i ? 3 : 0), columns = work.columns - (i ? 5 : 0);
        const size_t depth = i ? work.depth + 7 : 3 * work.depth;
        const int shift = i > LAYOUTS ? -16 : 0;
        const cube_tensor out = random_matrix(work.sums, rows, columns, lie);
        const cube_tensor a = work.a_transposed ? random_matrix(work.a, depth, rows, lie)
                                                : random_matrix(work.a, rows, depth, lie);
        const cube_tensor b = work.b_transposed ? random_matrix(work.b, columns, depth, lie)
                                                : random_matrix(work.b, depth, columns, lie);
        const number *expected =
            plain_product(out, work.a_transposed ? cube_transpose(a, 0, 1) : a,
                          work.b_transposed ? cube_transpose(b, 0, 1) : b, shift, 3 * work.depth);
        OK(cube_launch_ref(client, work.kernel, cube_blocks(1), out, a, b, shift));
        expect_values(HERE, out, expected, cube_elements(out));
    }
}

#define FETCH_ACROSS(name, view, lines, depth) \
    cube_fetch(name, view, cube_at(shift + (depth)*step, shift), depth, lines)
#define FETCH_ALONG(name, view, lines, depth) \
    cube_fetch(name, view, cube_at(shift, shift + (depth)*step), lines, depth)
#define LEFT_ALONG left
#define LEFT_ACROSS cube_transposed(left)
#define RIGHT_ALONG cube_transposed(right)
#define RIGHT_ACROSS right
enum { ALONG, ACROSS };

/* Each operand's rows run ALONG the depth or ACROSS it. */
#define STREAMED_PRODUCT(name, Sum, A, B, units, rows, columns, depth, a_way, b_way) \
    cube_tile_kernel(name, cube_out(Sum, out, 2), cube_streamed(A, a, 2), cube_streamed(B, b, 2), \
                     cube_scalar(i32, shift), cube_units(units)) { \
        cube_tile_accumulator(Sum, sums, rows, columns); \
        cube_tile_stream(step, 3, FETCH_##a_way(left, a, rows, depth), \
                         FETCH_##b_way(right, b, columns, depth)) { \
            cube_tile_mma(sums, LEFT_##a_way, RIGHT_##b_way); \
        } \
        cube_tile_zip_load(sums, sum, out, cube_at(0, 0), 0, old, sum + old); \
        cube_tile_store(out, sums, cube_at(0, 0)); \
    } \
    TEST(name) { \
        const streamed_product work = {cube_kernel_ref(name), \
                                       cube_dtype_of(Sum), \
                                       cube_dtype_of(A), \
                                       cube_dtype_of(B), \
                                       rows, \
                                       columns, \
                                       depth, \
                                       a_way == ACROSS, \
                                       b_way == ALONG}; \
        try_streamed_product(work); \
    }

#endif
