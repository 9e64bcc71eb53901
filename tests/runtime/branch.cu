/* Branches, as statements and as values, for every numeric type. */
#include "harness/harness.h"

#define CUBE_TYPES TEST_NUMERIC
#include CUBE_GENERIC_BEGIN

#define AS_T(value) ((cube_compute(T))(value))
#define FIRST_CASE 0U
#define SECOND_CASE 1U

/* Each form has a cell of its own. The selector is known only at run time. */
#define IF_CELL 0
#define MATCH_CELL 1
#define SWITCH_CELL 2
#define VALUE_CELL 3
#define NAMED_CELL 4
#define SELECT_CELL 5
#define LOOP_CELLS 6
#define LOOP_LENGTH 20

cube_kernel(branch_forms, cube_scalar(u32, selector), cube_out(T, y)) {
    if (UNIT_POS != 0)
        return;
    cube_store(y, IF_CELL, cube_if(selector != 0, AS_T(30), AS_T(50)));
    cube_store(y, MATCH_CELL,
               cube_match(selector, cube_arm(0, AS_T(10)), cube_arm((1, 2), AS_T(20)),
                          cube_else(AS_T(30))));
    switch (selector) {
    case 0:
        cube_store(y, SWITCH_CELL, 1);
        break;
    case 1:
        cube_store(y, SWITCH_CELL, 3);
        break;
    default:
        cube_store(y, SWITCH_CELL, 5);
    }
    const cube_compute(T) value =
        cube_match(selector, cube_arm(0, AS_T(1)), cube_arm((1, 2), AS_T(3)), cube_else(AS_T(5)));
    cube_store(y, VALUE_CELL, value);
    cube_store(y, NAMED_CELL,
               cube_match(selector, cube_arm(FIRST_CASE, AS_T(1)), cube_arm(SECOND_CASE, AS_T(3)),
                          cube_else(AS_T(5))));
    cube_store(y, SELECT_CELL, cube_select(selector == 1, AS_T(3), AS_T(5)));
    for (u32 i = 0; i < LOOP_LENGTH; i++) {
        if (i > selector)
            break;
        cube_store(y, LOOP_CELLS + i, 1);
    }
}

static cube_tensor cube_local(branched)(u32 selector) {
    const cube_tensor y = zeros(cube_dtype_of(T), cube_shape(LOOP_CELLS + LOOP_LENGTH));
    OK(cube_launch(client, branch_forms, ONE_CUBE(2), selector, y));
    return y;
}
#define CELL(cell, selector) cube_index(cube_local(branched)(selector), 0, cell)

TEST(if_with_literal_arms_follows_the_condition) {
    EXPECT(CELL(IF_CELL, 1), 30);
    EXPECT(CELL(IF_CELL, 0), 50);
}

TEST(match_with_literal_arms_follows_the_selector) {
    EXPECT(CELL(MATCH_CELL, 0), 10);
    EXPECT(CELL(MATCH_CELL, 1), 20);
    EXPECT(CELL(MATCH_CELL, 2), 20);
    EXPECT(CELL(MATCH_CELL, 3), 30);
}

TEST(switch_runs_one_statement) {
    EXPECT(CELL(SWITCH_CELL, 0), 1);
    EXPECT(CELL(SWITCH_CELL, 1), 3);
    EXPECT(CELL(SWITCH_CELL, 5), 5);
}

TEST(match_gives_a_value) {
    EXPECT(CELL(VALUE_CELL, 0), 1);
    EXPECT(CELL(VALUE_CELL, 1), 3);
}

TEST(match_falls_to_else) {
    EXPECT(CELL(VALUE_CELL, 5), 5);
}

TEST(match_takes_either_pattern_of_an_arm) {
    EXPECT(CELL(VALUE_CELL, 1), 3);
    EXPECT(CELL(VALUE_CELL, 2), 3);
}

TEST(match_takes_named_constants) {
    EXPECT(CELL(NAMED_CELL, 0), 1);
    EXPECT(CELL(NAMED_CELL, 1), 3);
    EXPECT(CELL(NAMED_CELL, 2), 5);
}

TEST(select_when_true) {
    EXPECT(CELL(SELECT_CELL, 1), 3);
}

TEST(select_when_false) {
    EXPECT(CELL(SELECT_CELL, 0), 5);
}

TEST(break_ends_a_loop) {
    const cube_tensor y = cube_local(branched)(3);
    EXPECT(cube_slice(y, 0, LOOP_CELLS, LOOP_CELLS + LOOP_LENGTH), 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0,
           0, 0, 0, 0, 0, 0, 0, 0, 0);
}

#include CUBE_GENERIC_END
