/* What the generator, its kernels and their driver agree on. */
#ifndef CUBE_TESTS_GENERATED_SIZES_H
#define CUBE_TESTS_GENERATED_SIZES_H

/* Every kernel takes an input of each of these types, in this order, and then `out`. */
#define EACH_INPUT(input) \
    input(i8) input(i16) input(i32) input(i64) input(u8) input(u16) input(u32) input(u64) \
        input(f32) input(f64) input(f16) input(bf16) input(e4m3) input(e5m2)

enum { INPUT_ROWS = 40, INPUT_COLUMNS = 64, INPUT_LENGTH = INPUT_ROWS * INPUT_COLUMNS };

/* Kernel k makes the values from v(k * VALUES) on, and `out` is [VALUES, OUT_ROWS, OUT_COLUMNS]. A
 * unit has a row, with a column for each lane. A cube's tile lies below that of the cube before. */
enum { UNIT_KERNELS = 4, KERNELS = 6, VALUES = 10, CUBES = 2, OUT_ROWS = 256, OUT_COLUMNS = 128 };

#endif
