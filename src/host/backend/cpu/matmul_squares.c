/* For each slice of the depth, all of a is packed, and then b: a panel at a time if it is deep. The
 * totals join the sums only after the last slice, so until then a block can be given up. */
#include "matmul_squares.h"

#ifdef __x86_64__
#include <immintrin.h>

#include <cube/detail/target/cpu/conversions.h>

#include "simd_level.h"

/* A slice has MOST_STEPS squares for each 16 lines. */
enum { MOST_STEPS = 16, STEPS_AHEAD = 4, MOST_PANELS = BLOCK / PANEL };

/* The instructions take subnormal operands and sums as zeros. Where the exponent fields of all
 * pairs add up to this, each product is a multiple of the least normal f32, and so is each sum. */
enum { LEAST_EXPONENTS = 2 * (127 + 7) - 126 };

/* One factor, and its part in the product. */
typedef struct side {
    const cube__factor *factor;
    int stored, dtype;
    size_t lines;
    bool deep, is_left;
    uint32_t flip;
} side;

typedef struct plan {
    const cube__multiplication *work;
    side a, b;
    panel_kernel *kernel;
    size_t slice_depth;
} plan;

/* Eight-bit floats are all bf16. */
static side side_of(const cube__factor *factor, int stored, int rounded) {
    const int dtype = is_byte(stored) ? stored : rounded == CUBE_F16 ? CUBE_F16 : CUBE_BF16;
    return (side){.factor = factor,
                  .stored = stored,
                  .dtype = dtype,
                  .lines = factor->high - factor->low,
                  .deep = lies_deep(factor)};
}

/* A factor that lies along the depth is a left one as it is, and one that lies across it a right
 * one. If both lie alike, the smaller is turned. With b on the left, so are the totals. */
static bool is_better_swapped(side a, side b, size_t depth) {
    if (a.deep != b.deep)
        return b.deep;
    const size_t steps = depth / depth_of_square(a.dtype) * planes_of(a.dtype);
    const size_t plain = a.deep ? b.lines : a.lines, swapped = a.deep ? a.lines : b.lines;
    return swapped * steps + a.lines * b.lines / SIDE < plain * steps;
}

/* Copies what cannot be packed from where it lies: other types, strides, and zeros that lead. */
CUBE__FOR_AVX2 CUBE__INLINE void stage(int dtype, char *to, size_t pitch, const runs *part) {
    _Alignas(CACHE_LINE) float spare[MOST_STEPS * 4 * SIDE];
    const size_t whole = part->length / 8 * 8, size = is_byte(dtype) ? 1 : 2;
    for (size_t index = 0; index < part->count; index++, to += pitch) {
        const char *const run = cube__fetch_run_avx2(part, index, (char *)spare);
        cube__convert_run(dtype, to, CUBE_F32, run, whole);
        if (whole < part->length) {
            float last[8] = {0};
            memcpy(last, run + whole * sizeof(float), (part->length - whole) * sizeof(float));
            cube__convert_run(dtype, to + whole * size, CUBE_F32, last, 8);
        }
    }
}

CUBE__FOR_AVX2 __attribute__((noinline)) static unsigned pack_staged(square *packed, const side *of,
                                                                     int rounded, size_t line,
                                                                     size_t lines, size_t k,
                                                                     size_t depth, size_t steps) {
    _Alignas(CACHE_LINE) char staged[BLOCK * MOST_STEPS * ROW_BYTES];
    const bool rounds_once = of->stored == CUBE_F32 && rounded == of->dtype;
    const runs part = cube__runs_of(of->factor, of->stored, rounds_once ? CUBE_F32 : rounded,
                                    AS_F32, line, lines, k, depth);
    const size_t pitch = (part.length + PANEL - 1) / PANEL * PANEL * (is_byte(of->dtype) ? 1 : 2);
    if (of->dtype == CUBE_BF16)
        stage(CUBE_BF16, staged, pitch, &part);
    else if (of->dtype == CUBE_F16)
        stage(CUBE_F16, staged, pitch, &part);
    else if (of->dtype == CUBE_I8)
        stage(CUBE_I8, staged, pitch, &part);
    else
        stage(CUBE_U8, staged, pitch, &part);
    const slice copy = {staged, pitch, lines, depth, part.deep, of->dtype, 0};
    return cube__pack_squares(packed, &copy, steps, of->is_left, of->flip);
}

static unsigned pack_side(square *packed, const plan *how, const side *of, size_t first,
                          size_t lines, size_t k, size_t steps) {
    const cube__factor *const factor = of->factor;
    const size_t line = factor->low + first, size = is_byte(of->dtype) ? 1 : 2;
    const size_t depth = least(how->work->depth - k, how->slice_depth);
    if (of->stored != of->dtype || (of->deep ? factor->depth_stride : factor->line_stride) != 1 ||
        factor->begin > k || factor->end <= k)
        return pack_staged(packed, of, how->work->rounded, line, lines, k, depth, steps);
    const size_t ahead = STEPS_AHEAD * depth_of_square(of->dtype);
    const slice part = {
        .first = factor->first + (line * factor->line_stride + k * factor->depth_stride) * size,
        .pitch = (of->deep ? factor->line_stride : factor->depth_stride) * size,
        .lines = lines,
        .depth = least(factor->end - k, depth),
        .deep = of->deep,
        .dtype = of->dtype,
        .ahead = k + ahead < how->work->depth ? ahead * factor->depth_stride * size : 0};
    return cube__pack_squares(packed, &part, steps, of->is_left, of->flip);
}

/* Adds the totals of the panels that begin at this row and column. */
CUBE__FOR_AVX512 static void add_totals(const plan *how, square *totals, size_t row,
                                        size_t column) {
    const cube__multiplication *const work = how->work;
    const size_t pitch = work->columns;
    const bool is_swapped = how->b.is_left, is_integer = is_byte(how->a.dtype);
    for (size_t i = 0; i < 4; i++) {
        const size_t top = row + (is_swapped ? i % 2 : i / 2) * SIDE;
        const size_t start = column + (is_swapped ? i / 2 : i % 2) * SIDE;
        if (top >= how->a.lines || start >= how->b.lines)
            continue;
        if (is_swapped)
            cube__turn_square(totals + i);
        const __mmask16 present = (__mmask16)((1U << least(how->b.lines - start, SIDE)) - 1);
        const size_t rows = least(how->a.lines - top, SIDE);
        uint32_t *sums = (uint32_t *)work->sums + (work->a.low + top) * pitch + work->b.low + start;
        for (const word_row *total = totals[i].rows; total < totals[i].rows + rows; total++) {
            const word_row old = (word_row)_mm512_maskz_loadu_epi32(present, sums);
            const real_row real = (real_row)old + (real_row)*total;
            _mm512_mask_storeu_epi32(sums, present,
                                     is_integer ? (__m512i)(old + *total) : (__m512i)real);
            sums += pitch;
        }
    }
}

/* One panel of b by all of a. */
static void multiply_panel(const plan *how, square *totals, const square *a, const square *b,
                           size_t column, size_t steps, bool is_first) {
    const size_t columns = least(how->b.lines - column, PANEL);
    for (size_t row = 0; row < how->a.lines; row += PANEL) {
        const size_t rows = least(how->a.lines - row, PANEL);
        how->kernel(how->b.is_left ? &(panels){totals, b, a, columns, rows, steps, how->b.dtype,
                                               how->a.dtype, is_first}
                                   : &(panels){totals, a, b, rows, columns, steps, how->a.dtype,
                                               how->b.dtype, is_first});
        totals += 4;
        a += 2 * planes_of(how->a.dtype) * steps;
    }
}

/* Gives the number of columns that it has added to the sums. */
static size_t multiply(const plan *how) {
    square a[MOST_PANELS * 2 * MOST_STEPS], b[MOST_PANELS * 2 * MOST_STEPS];
    square all_totals[MOST_PANELS * MOST_PANELS * 4];
    const size_t depth = how->work->depth, step_depth = depth_of_square(how->a.dtype);
    const size_t group = how->b.deep ? PANEL : BLOCK;
    const size_t totals_apart =
        depth > how->slice_depth ? (how->a.lines + PANEL - 1) / PANEL * 4 : 0;
    for (size_t k = 0; k < depth; k += how->slice_depth) {
        const size_t steps = (least(depth - k, how->slice_depth) - 1) / step_depth + 1;
        const size_t panel_squares = 2 * planes_of(how->a.dtype) * steps;
        const bool is_last = depth - k <= how->slice_depth;
        const unsigned of_a = pack_side(a, how, &how->a, 0, how->a.lines, k, steps);
        for (size_t first = 0; first < how->b.lines; first += group) {
            const size_t lines = least(how->b.lines - first, group);
            const unsigned of_b = pack_side(b, how, &how->b, first, lines, k, steps);
            if (!of_a || !of_b || of_a + of_b < LEAST_EXPONENTS)
                return is_last ? first : 0;
            for (size_t column = first; column < first + lines; column += PANEL) {
                square *const totals = all_totals + column / PANEL * totals_apart;
                multiply_panel(how, totals, a, b + (column - first) / PANEL * panel_squares, column,
                               steps, k == 0);
                for (size_t row = 0; is_last && row < how->a.lines; row += PANEL)
                    add_totals(how, totals + row / PANEL * 4, row, column);
            }
        }
    }
    return how->b.lines;
}

static panel_kernel *kernel_for(int rounded, unsigned extensions) {
    if (rounded == CUBE_F32 || rounded == CUBE_F64 || rounded == CUBE__TF32)
        return NULL;
    if (extensions & WITH_AMX && cube__may_use_amx())
        return cube__multiply_by_amx;
    const unsigned needed = is_byte(rounded) ? WITH_AVX512_VNNI : WITH_AVX512_BF16;
    return extensions & needed && rounded != CUBE_F16 ? cube__multiply_by_avx512 : NULL;
}

uint32_t cube__multiply_by_squares(const cube__multiplication *work, int b_stored,
                                   unsigned extensions) {
    plan how = {work, side_of(&work->a, work->stored, work->rounded),
                side_of(&work->b, b_stored, work->rounded), kernel_for(work->rounded, extensions),
                0};
    if (!how.kernel)
        return work->b.low;
    const bool by_amx = how.kernel == cube__multiply_by_amx;
    side *const left = is_better_swapped(how.a, how.b, work->depth) ? &how.b : &how.a;
    left->is_left = true;
    left->flip = !by_amx && how.a.dtype == how.b.dtype ? SIGN_BITS : 0;
    how.slice_depth = MOST_STEPS / planes_of(left->dtype) * depth_of_square(left->dtype);
    if (by_amx)
        cube__begin_amx();
    const size_t done = multiply(&how);
    if (by_amx)
        cube__end_amx();
    return work->b.low + (uint32_t)done;
}

#endif
