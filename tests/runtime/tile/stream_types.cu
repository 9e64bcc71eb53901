/* Streamed products of the other types. */
#include "stream_products.h"

STREAMED_PRODUCT(signed_bytes, i32, i8, i8, 128, 64, 64, 128, ALONG, ALONG)
STREAMED_PRODUCT(unsigned_bytes, i32, u8, u8, 64, 32, 16, 64, ACROSS, ACROSS)
STREAMED_PRODUCT(signed_by_unsigned, i32, i8, u8, 32, 16, 24, 40, ALONG, ACROSS)
STREAMED_PRODUCT(unsigned_by_signed, i32, u8, i8, 32, 16, 16, 32, ALONG, ALONG)
STREAMED_PRODUCT(quarters, f32, e4m3, e4m3, 128, 64, 16, 64, ALONG, ALONG)
STREAMED_PRODUCT(coarse_quarters, f32, e5m2, e5m2, 32, 16, 16, 32, ACROSS, ACROSS)
STREAMED_PRODUCT(singles, f32, f32, f32, 128, 64, 32, 32, ALONG, ACROSS)
STREAMED_PRODUCT(singles_transposed, f32, f32, f32, 64, 20, 9, 12, ACROSS, ALONG)
STREAMED_PRODUCT(doubles, f64, f64, f64, 128, 32, 64, 16, ALONG, ACROSS)
STREAMED_PRODUCT(doubles_transposed, f64, f64, f64, 32, 17, 16, 24, ACROSS, ALONG)
