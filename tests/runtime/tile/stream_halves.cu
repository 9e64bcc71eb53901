/* Streamed products of 16-bit types, in each shape that takes its own way on some GPU. */
#include "stream_products.h"

STREAMED_PRODUCT(rows_by_rows, f32, bf16, bf16, 128, 64, 64, 64, ALONG, ACROSS)
STREAMED_PRODUCT(both_transposed, f32, f16, f16, 128, 128, 32, 32, ACROSS, ALONG)
STREAMED_PRODUCT(panels_of_64_bytes, f32, bf16, bf16, 128, 64, 96, 96, ALONG, ACROSS)
STREAMED_PRODUCT(panels_of_32_bytes, f32, f16, f16, 128, 64, 16, 16, ALONG, ACROSS)
STREAMED_PRODUCT(three_instructions_wide, f32, bf16, bf16, 128, 64, 112, 48, ACROSS, ACROSS)
STREAMED_PRODUCT(groups_side_by_side, f32, bf16, bf16, 256, 64, 128, 32, ALONG, ACROSS)
STREAMED_PRODUCT(too_few_rows_for_a_group, f32, bf16, bf16, 128, 16, 64, 128, ALONG, ALONG)
STREAMED_PRODUCT(odd_extents, f32, f16, f16, 96, 37, 21, 19, ACROSS, ACROSS)
