/* The product of two panels by AMX. Registers 0 to 3 hold the totals, 4 and 5 the left squares, and
 * 6 and 7 the right ones. */
#include "matmul_squares.h"

#ifdef __x86_64__
#include <immintrin.h>

#define FOR_AMX __attribute__((target("amx-tile,amx-int8,amx-bf16")))

/* gcc 12's intrinsics do not say which memory they read. */
#define SETTLE_MEMORY() __asm__ volatile("" ::: "memory")

FOR_AMX void cube__begin_amx(void) {
    static const struct {
        _Alignas(CACHE_LINE) uint8_t palette[16];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } shapes = {{1}, {64, 64, 64, 64, 64, 64, 64, 64}, {16, 16, 16, 16, 16, 16, 16, 16}};
    _tile_loadconfig(&shapes);
}

FOR_AMX void cube__end_amx(void) {
    _tile_release();
}

typedef enum instruction { BF16, I8_I8, I8_U8, U8_I8, U8_U8 } instruction;

#define MULTIPLY(total, left, right) \
    do { \
        if (by == BF16) \
            _tile_dpbf16ps(total, left, right); \
        else if (by == I8_I8) \
            _tile_dpbssd(total, left, right); \
        else if (by == I8_U8) \
            _tile_dpbsud(total, left, right); \
        else if (by == U8_I8) \
            _tile_dpbusd(total, left, right); \
        else \
            _tile_dpbuud(total, left, right); \
    } while (0)

/* A side that is null is in its registers already. */
FOR_AMX CUBE__INLINE void add_step(const panels *work, instruction by, const square *left,
                                   const square *right) {
    const bool is_tall = work->left_lines > SIDE, is_wide = work->right_lines > SIDE;
    if (left)
        _tile_loadd(4, left, ROW_BYTES);
    if (right)
        _tile_loadd(6, right, ROW_BYTES);
    MULTIPLY(0, 4, 6);
    if (is_wide && right)
        _tile_loadd(7, right + 1, ROW_BYTES);
    if (is_wide)
        MULTIPLY(1, 4, 7);
    if (is_tall && left)
        _tile_loadd(5, left + 1, ROW_BYTES);
    if (is_tall)
        MULTIPLY(2, 5, 6);
    if (is_tall && is_wide)
        MULTIPLY(3, 5, 7);
}

FOR_AMX CUBE__INLINE void add_steps(panels work, instruction by, size_t planes) {
    for (size_t step = 0; step < work.steps; step++) {
        const square *const left = work.left + 2 * planes * step;
        const square *const right = work.right + 2 * planes * step;
        add_step(&work, by, left, right);
        if (planes == 2) {
            add_step(&work, by, NULL, right + 2);
            add_step(&work, by, left + 2, NULL);
            add_step(&work, by, NULL, right);
        }
    }
}

#define EACH_TOTAL(action) \
    do { \
        action(0); \
        if (work->right_lines > SIDE) \
            action(1); \
        if (work->left_lines > SIDE) \
            action(2); \
        if (work->left_lines > SIDE && work->right_lines > SIDE) \
            action(3); \
    } while (0)
#define LOAD_TOTAL(tile) _tile_loadd(tile, work->totals + (tile), ROW_BYTES)
#define STORE_TOTAL(tile) _tile_stored(tile, work->totals + (tile), ROW_BYTES)

FOR_AMX void cube__multiply_by_amx(const panels *work) {
    SETTLE_MEMORY();
    if (work->is_first)
        EACH_TOTAL(_tile_zero);
    else
        EACH_TOTAL(LOAD_TOTAL);
    if (work->left_dtype == CUBE_BF16)
        add_steps(*work, BF16, 1);
    else if (work->left_dtype == CUBE_F16)
        add_steps(*work, BF16, 2);
    else if (work->left_dtype == CUBE_I8)
        add_steps(*work, work->right_dtype == CUBE_I8 ? I8_I8 : I8_U8, 1);
    else
        add_steps(*work, work->right_dtype == CUBE_I8 ? U8_I8 : U8_U8, 1);
    EACH_TOTAL(STORE_TOTAL);
    SETTLE_MEMORY();
}

#endif
