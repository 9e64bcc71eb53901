/* Vectors that change their width, which a CPU converts with its own instructions. Each must have
 * the bits that cube_cast gives a lane. */
#include "../harness/reference.h"

#define CUBE_TYPES \
    (i8, f32), (u8, f32), (i16, f32), (u16, f32), (f16, f32), (bf16, f32), (i8, i32), (u8, u32), \
        (i16, u32), (u16, i32)
#include CUBE_GENERIC_BEGIN

/* A unit takes 32 elements: as 8 and 8 and 16 lanes, and as 32. The last row has single casts. */
#define WIDEN(row, first, lanes) \
    cube_store_vec(wide, row, at + first, \
                   cube_vec_cast(U, cube_vec_unpack(T, cube_load_raw(x, at + first, lanes))))
#define NARROW(row, first, lanes) \
    cube_store_raw(narrow, row, at + first, cube_vec_pack(T, cube_load_vec(z, at + first, lanes)))

cube_kernel(change_width, cube_out(U, wide, 2), cube_out(T, narrow, 2), cube_in(T, x),
            cube_in(U, z)) {
    const usize at = 32 * ABSOLUTE_POS;
    WIDEN(0, 0, 8);
    WIDEN(0, 8, 8);
    WIDEN(0, 16, 16);
    NARROW(0, 0, 8);
    NARROW(0, 8, 8);
    NARROW(0, 16, 16);
    cube_store_vec(wide, 1, at, cube_load_vec(x, at, 32));
    cube_store_vec(narrow, 1, at, cube_vec_cast(T, cube_load_vec(z, at, 32)));
    for (usize i = at; i < at + 32; i++) {
        cube_store(wide, 2, i, cube_load(x, i));
        cube_store(narrow, 2, i, cube_load(z, i));
    }
}

static void cube_local(expect_like_rows)(cube_tensor rows) {
    const size_t size = cube_dtype_size(rows.dtype), bytes = rows.shape[1] * size;
    char *host = (char *)scratch(3 * bytes);
    OK(cube_read(client, rows, host, 3 * bytes));
    size_t at = 0;
    while (at < 2 * bytes && host[at] == host[2 * bytes + at % bytes])
        at++;
    ck_assert_msg(at == 2 * bytes, "element %zu of %s differs", at / size,
                  cube_dtype_name(rows.dtype));
}

TEST(vectors_change_width_as_their_lanes_do) {
    enum { COUNT = 1 << 8 * sizeof(T), LEAST = 4096, ALL = COUNT < LEAST ? LEAST : COUNT };
    cube_bits(T) *patterns = (cube_bits(T) *)scratch(ALL * sizeof(T));
    for (size_t i = 0; i < ALL; i++)
        patterns[i] = (cube_bits(T))i;
    cube_tensor x;
    OK(cube_upload(client, &x, cube_dtype_of(T), cube_shape(ALL), patterns));
    number *values = samples(cube_dtype_of(U), ALL);
    const number *own = samples(cube_dtype_of(T), ALL);
    for (size_t i = ALL / 2; i < ALL; i++)
        values[i] = held(cube_dtype_of(U), own[i - ALL / 2] + (number)(random_bits() % 5) / 2 - 1);
    const cube_tensor wide = zeros(cube_dtype_of(U), cube_shape(3, ALL));
    const cube_tensor narrow = zeros(cube_dtype_of(T), cube_shape(3, ALL));
    OK(cube_launch(client, change_width, cube_grid(cube_xyz(ALL / 1024), cube_xyz(32)), wide,
                   narrow, x, tensor_of(HERE, cube_dtype_of(U), values, ALL)));
    cube_local(expect_like_rows)(wide);
    cube_local(expect_like_rows)(narrow);
}

#include CUBE_GENERIC_END
