/* Loads, stores and atomics of whole rows, for views in every layout. */
#include "products.h"

#define ROWS 19
#define COLUMNS 44
#define TABLE 23
#define WIDTH 37

#define CUBE_TYPES f32, f16, bf16
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(by_rows, cube_in(T, table, 2), cube_in(i64, list), cube_out(T, gathered, 2),
                 cube_out(T, scattered, 2), cube_out(T, listed, 2), cube_out(T, added, 2),
                 cube_out(T, masked_out, 2), cube_units(64)) {
    cube_tile(T, plain, ROWS, COLUMNS);
    cube_tile(i32, in_a_row, ROWS);
    cube_tile_load(in_a_row, list, cube_at(0), -1);
    cube_tile_gather_rows(plain, table, cube_transposed(in_a_row), cube_at(1, 0), 7);
    cube_tile_store(gathered, plain, cube_at(0, 0));
    cube_tile_atomic_add(added, plain, cube_at_rows(cube_transposed(in_a_row), 0, 0));
    cube_tile_store_rows(listed, list, plain, cube_at(0, 0));
    cube_tile_store_if(masked_out, plain, cube_at(0, 0), plain);

    cube_tile_accumulator(f32, sums, ROWS, COLUMNS);
    cube_tile_per_row(i32, indices, sums);
    cube_tile_load(indices, list, cube_at(0), -1);
    cube_tile_load_rows(sums, table, list, cube_at(1, 2), 5);
    cube_tile_scatter_rows(scattered, indices, sums, cube_at(0, 0));
    cube_tile_atomic_add(added, sums, cube_at(0, 0));
}

TEST(whole_rows_move_through_indices) {
    enum { LISTED = ROWS - 1, OUTPUTS = 5 };
    number list[LISTED];
    for (int r = 0; r < LISTED; r++)
        list[r] = r * 7 % (TABLE + 2) - 1;
    for (int lie = 0; lie < LAYOUTS; lie++) {
        const cube_tensor table = random_matrix(cube_dtype_of(T), TABLE, WIDTH, (layout)lie);
        const number *values = values_of(HERE, table);
        cube_tensor out[OUTPUTS];
        number *wanted[OUTPUTS];
        for (int i = 0; i < OUTPUTS; i++) {
            out[i] = random_matrix(cube_dtype_of(T), TABLE, WIDTH, (layout)lie);
            wanted[i] = values_of(HERE, out[i]);
        }
        for (int r = 0; r < ROWS; r++)
            for (int c = 0; c < WIDTH; c++) {
                const int index = r < LISTED ? (int)list[r] : -1;
                const int next = r + 1 < LISTED ? (int)list[r + 1] : -1;
                const number plain =
                    index >= 0 && index + 1 < TABLE ? values[(index + 1) * WIDTH + c] : 7;
                const number sum =
                    next >= 0 && next < TABLE && c + 2 < WIDTH ? values[next * WIDTH + c + 2] : 5;
                wanted[0][r * WIDTH + c] = plain;
                wanted[3][r * WIDTH + c] += sum;
                if (plain != 0)
                    wanted[4][r * WIDTH + c] = plain;
                if (index < 0 || index >= TABLE)
                    continue;
                wanted[1][index * WIDTH + c] = sum;
                wanted[2][index * WIDTH + c] = plain;
                wanted[3][index * WIDTH + c] += plain;
            }
        OK(cube_launch(client, by_rows, cube_blocks(1), table,
                       tensor_of(HERE, CUBE_I64, list, LISTED), out[0], out[1], out[2], out[3],
                       out[4]));
        for (int i = 0; i < OUTPUTS; i++)
            expect_values(HERE, out[i], wanted[i], (size_t)TABLE * WIDTH);
    }
}

#include CUBE_GENERIC_END
