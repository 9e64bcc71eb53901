/* The steps of backward.cu that differ between its instances. It includes this once for each, so it
 * has no guard. Tiles have no one type, so they are macros. */

#undef AND_SUMMARIES
#undef AND_STAGES
#undef INPUT
#undef LOAD_SUMMARIES
#undef BEGIN_CUBE
#undef FIND_WEIGHTS_AND_SLOPES
#undef END_STRETCH
#undef END_CUBE

#define AT_OWN(column) cube_at(batch, head, row, column)
#define IS_MET \
    is_seen(at + (i32)cube_tile_index(1), row + (i32)cube_tile_index(0), plan.low, plan.high, \
            length)

#define STORE_GRADIENT(view, sums) \
    do { \
        if (plan.accumulate) \
            cube_tile_zip_load(sums, sum, view, AT_OWN(column), 0, old, sum + old); \
        cube_tile_store(view, sums, AT_OWN(column)); \
    } while (0)

/* The tiles `log_sums` and `pulls` have an element for each query. */
#if cube_const(0) /* BY_KEYS */
#define AND_SUMMARIES \
    , \
        cube_fetch(log_sums, summaries, cube_at(batch, other, LOG_SUM, first + BLOCK * step), 1, \
                   BLOCK), \
        cube_fetch(pulls, summaries, cube_at(batch, other, PULL, first + BLOCK * step), 1, BLOCK)
#define LOAD_SUMMARIES()
#else
#define AND_SUMMARIES
#define LOAD_SUMMARIES() \
    cube_tile_per_row(f32, log_sums, first_sums); \
    cube_tile_per_row(f32, pulls, first_sums); \
    cube_tile_load(log_sums, summaries, AT_OWN(LOG_SUM), 0); \
    cube_tile_load(pulls, summaries, AT_OWN(PULL), 0)
#endif

#if cube_const(2) /* IS_GENERAL */
#define INPUT cube_in
#define AND_STAGES , cube_stages(1)

#define MULTIPLY_HEADS(sums, own, passing) \
    cube_tile_stream( \
        slab, plan.slabs, cube_fetch(left, own, AT_OWN(WIDTH *slab), BLOCK, WIDTH), \
        cube_fetch(right, passing, cube_at(batch, other, at, WIDTH *slab), BLOCK, WIDTH), \
        cube_stages(1)) cube_tile_mma(sums, left, cube_transposed(right))

#define BEGIN_CUBE() \
    LOAD_SUMMARIES(); \
    cube_tile_accumulator(f32, first_totals, BLOCK, WIDTH); \
    cube_tile_accumulator(f32, second_totals, BLOCK, WIDTH)

#define FIND_WEIGHTS_AND_SLOPES() \
    MULTIPLY_HEADS(weights, own_first, passing_first); \
    MULTIPLY_HEADS(slopes, own_second, passing_second); \
    cube_tile_zip(slopes, slope, pulls, pull, slope - pull); \
    cube_tile_map(weights, s, s *plan.scale); \
    if (plan.cap != 0) { \
        cube_tile_map(weights, s, cube_tanh(s / plan.cap)); \
        cube_tile_zip(slopes, slope, weights, t, slope *(1 - t * t)); \
        cube_tile_map(weights, t, t *plan.cap); \
    } \
    if (cube_extent(mask, 3)) \
        cube_tile_zip_load(weights, s, mask, cube_at(batch, BY_KEYS ? other : head, row, at), 0, \
                           term, s + term); \
    cube_tile_zip(weights, s, log_sums, log_sum, weight_of(s, (f32)LOG2_E, log_sum))

#define END_STRETCH() \
    cube_tile_accumulator(f32, spare, BLOCK, WIDTH); \
    CARRY_INTO(first_totals, first_sums, spare); \
    if (BY_KEYS) \
    CARRY_INTO(second_totals, second_sums, spare)

#define END_CUBE() \
    cube_tile_copy(first_sums, first_totals); \
    cube_tile_copy(second_sums, second_totals)
#else
#define INPUT cube_streamed
#define AND_STAGES

#define BEGIN_CUBE() \
    LOAD_SUMMARIES(); \
    cube_tile_fetch(own_firsts, own_first, AT_OWN(0), BLOCK, WIDTH); \
    cube_tile_fetch(own_seconds, own_second, AT_OWN(0), BLOCK, WIDTH)

#define FIND_WEIGHTS_AND_SLOPES() \
    cube_tile_mma(weights, own_firsts, cube_transposed(firsts)); \
    cube_tile_mma(slopes, own_seconds, cube_transposed(seconds)); \
    cube_tile_zip(weights, s, log_sums, log_sum, weight_of(s, plan.scale *(f32)LOG2_E, log_sum)); \
    cube_tile_zip(slopes, slope, pulls, pull, slope - pull)

#define END_STRETCH()
#define END_CUBE()
#endif
