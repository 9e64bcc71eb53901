/* cube_matmul, at the sizes that reach each of its tiles. */
#include "products.h"

/* On Hopper the tile grows with the number of tiles for
 * each processor, up to 128 x 256 in clusters of two. */
static void try_hopper_tile(size_t m, size_t k, size_t n, size_t rounds) {
    const size_t first = below(HOPPER_PAIRS);
    for (size_t round = 0; round < rounds; round++) {
        const size_t pair = (first + round + round / 20) % HOPPER_PAIRS;
        const size_t depth = k * (cube_dtype_size(pairs[pair][0]) == 1 ? 2 : 1);
        /* With no epilogue, rows of whole vectors go out in bulk. */
        const bool plain = below(3) == 0;
        const product_trial p = aligned_product(pair, m - below(4), depth - below(4),
                                                plain ? n : n - below(4), first + round);
        check_product(plain ? p : with_any_epilogue(p));
        /* Bytes that are not packed along k need a copy, which a small product is not worth. */
        if (cube_dtype_size(p.dtype) == 2 || (first + round) % 4 == 2)
            expect_path(HERE, on_hopper_else("matmul/wgmma", "matmul/tiles"));
    }
}

TEST(matmul_is_right_in_small_tiles) {
    try_hopper_tile(40, 100, 72, by_backend(10, 10, 40));
    try_hopper_tile(16, 14 * 64, by_backend(72, 72, 200), by_backend(2, 2, 10));
    try_hopper_tile(64, 136, by_backend(328, 328, 9000), by_backend(1, 1, 2));
}

/* With few tiles and a long k, Hopper cuts k into stretches. */
TEST(matmul_is_right_in_stretches) {
    try_hopper_tile(24, 4200, 44, by_backend(5, 5, 20));
    try_hopper_tile(by_backend(70, 70, 300), by_backend(3000, 3000, 9000), by_backend(40, 40, 520),
                    by_backend(2, 2, 20));
    product_trial batched = aligned_product(BF16_PAIR, 9, 6000, 21, below(4));
    batched.a_batch = batched.b_batch = cube_shape(2);
    check_product(with_any_epilogue(batched));
}

TEST(matmul_cuts_a_long_depth_of_every_type) {
    for (size_t round = 0; round < LENGTH(pairs) * by_backend(1, 1, 4); round++) {
        product_trial p =
            aligned_product(round % LENGTH(pairs), 5 + below(by_backend(12, 12, 90)),
                            by_backend(2000, 2000, 9000) + below(64), 5 + below(40), below(4));
        p.a_layout = below(3) ? p.a_layout : SHIFTED;
        p.a_batch = p.b_batch = cube_shape(1 + below(4) / 3);
        check_product(with_any_epilogue(p));
    }
}

/* Hopper copies the operands that are not packed along k, where the product is large. */
TEST(matmul_is_right_in_tiles_of_tf32) {
    for (size_t turn = 0; turn < by_backend(1, 1, 12); turn++) {
        const size_t side = by_backend(70, 70, turn < 4 ? 40 : turn < 8 ? 600 : 2100);
        product_trial p = with_any_epilogue(
            aligned_product(F32_PAIR, side + below(4), by_backend(100, 100, 500), side, turn + 2));
        p.options.allow_tf32 = true;
        check_product(p);
    }
}

TEST(matmul_is_right_in_middling_tiles) {
    try_hopper_tile(by_backend(72, 72, 1000), 14 * 64, by_backend(136, 136, 1000),
                    by_backend(2, 2, 4));
    try_hopper_tile(by_backend(136, 136, 1400), by_backend(136, 136, 456),
                    by_backend(200, 200, 1400), 4);
}

/* One wave of clusters; two; and a single row of wide tiles, which has no clusters. */
TEST(matmul_is_right_in_large_tiles) {
    try_hopper_tile(by_backend(250, 250, 2040), by_backend(72, 328, 328),
                    by_backend(504, 504, 2040), by_backend(4, 2, 4));
    for (size_t turn = 0; turn < by_backend(1, 1, 2); turn++)
        check_product(aligned_product(BF16_PAIR, by_backend(500, 500, 2680), 200,
                                      by_backend(504, 504, 3064), turn ? 3 : below(4)));
    check_product(aligned_product(F16_PAIR, 120, by_backend(328, 40, 72),
                                  by_backend(1016, 1016, 33000), below(4)));
    expect_path(HERE, on_hopper_else("matmul/wgmma", "matmul/tiles"));
}

/* The last cluster has a cube with no rows. */
TEST(matmul_is_right_in_large_tiles_of_bytes) {
    for (size_t round = 0; round < 2; round++)
        check_product(with_any_epilogue(aligned_product(round ? I8_PAIR : E4M3_PAIR,
                                                        by_backend(260, 260, 2100), 140,
                                                        by_backend(520, 520, 2100), 2)));
}

TEST(matmul_takes_batches_and_misaligned_operands_in_tiles) {
    for (size_t round = 0; round < by_backend(4, 8, 24); round++) {
        const size_t side = by_backend(70, 140, 270);
        product_trial p = aligned_product(below(LENGTH(pairs)), side, 75, side + 3, below(4));
        p.a_batch = cube_shape(2, by_backend(1, 1, 3));
        p.b_batch = round % 2 ? cube_shape(2, 1) : cube_shape();
        p.a_layout = round % 4 == 1 ? SHIFTED : p.a_layout;
        p.b_layout = round % 4 == 2 ? PADDED : p.b_layout;
        p.out_layout = round % 4 == 3 ? SHIFTED : p.out_layout;
        check_product(with_any_epilogue(p));
    }
}

TEST(matmul_is_right_in_many_tiles_of_f32_and_f64) {
    const size_t side = by_backend(136, 400, 700);
    for (size_t turn = 0; turn < by_backend(2, 8, 8); turn++)
        check_product(with_any_epilogue(aligned_product(
            turn % 2 ? F64_PAIR : F32_PAIR, side, by_backend(40, 600, 300), side + 5, turn / 2)));
}
