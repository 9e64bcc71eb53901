/* Choices that give a value. The arms have one type, and it is kept: i8 stays i8. */
#ifndef CUBE_MATCH_H
#define CUBE_MATCH_H

#include "types.h"

/* Evaluates only the arm that is chosen. */
#define cube_if(condition, yes, no) \
    CUBE__VALUE(({ \
        const bool cube__taken = (condition); \
        CUBE__CHOICE((no), (cube__taken, (yes))); \
    }))

/* Evaluates all three, from left to right. */
#define cube_select(condition, yes, no) \
    CUBE__VALUE(({ \
        const bool cube__holds = (condition); \
        const CUBE__LET cube__yes = (yes); \
        const CUBE__LET cube__no = (no); \
        cube_if(cube__holds, cube__yes, cube__no); \
    }))

/* cube_match(selector, cube_arm(0, a), cube_arm((1, 2), b), cube_arm(cube_range(3, 9), c),
 *            cube_else(d))
 * Patterns are integer constants, and a range includes both ends. Evaluates one arm. */
#define cube_match(selector, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__selector = (selector) + 0; \
        CUBE__REQUIRE(cube_is_integer(cube__selector), "cube_match selects on an integer"); \
        CUBE__REQUIRE(0 CUBE__EACH(CUBE__COUNT_ELSE, ~, __VA_ARGS__) == 1, \
                      "cube_match needs exactly one cube_else arm"); \
        CUBE__REJECT_DUPLICATES(__VA_ARGS__) \
        CUBE__CHOOSE_ARM(CUBE__FIRST(CUBE__EACH(CUBE__ELSE_VALUE, ~, __VA_ARGS__) 0) \
                             CUBE__EACH(CUBE__OTHER_ARM, ~, __VA_ARGS__)); \
    }))

/* An arm is (is_else, patterns, value). */
#define cube_arm(patterns, ...) (0, patterns, (__VA_ARGS__))
#define cube_else(...) (1, (), (__VA_ARGS__))
#define cube_range(low, high) ()(low, high)

#define CUBE__ARM_VALUE(arm) CUBE__THIRD arm
#define CUBE__IF_ELSE(arm) CUBE__IF(CUBE__FIRST arm)
#define CUBE__COUNT_ELSE(c, index, arm) +CUBE__FIRST arm

/* Calls `single(value)` or `range(low, high)` for each pattern of an arm. */
#define CUBE__EACH_PATTERN(single, range, arm) \
    CUBE__INNER_EACH(CUBE__ONE_PATTERN, (single, range), CUBE__AS_LIST(CUBE__SECOND arm))
#define CUBE__ONE_PATTERN(forms, index, pattern) \
    CUBE__IF(CUBE__IS_MARKED(pattern))(CUBE__RANGE_PATTERN, CUBE__SINGLE_PATTERN)(forms, pattern)
#define CUBE__SINGLE_PATTERN(forms, pattern) CUBE__FIRST forms(pattern)
#define CUBE__RANGE_PATTERN(forms, pattern) \
    CUBE__CALL_RANGE(CUBE__SECOND forms, CUBE__UNMARK(pattern))
#define CUBE__CALL_RANGE(range, ...) range(__VA_ARGS__)

/* Comparisons choose the arm, since in device code nvcc matches only the start of a case range. */
#define CUBE__AS_SELECTOR(pattern) ((__typeof__(cube__selector))(pattern))
#define CUBE__EQUALS(pattern) || cube__selector == CUBE__AS_SELECTOR(pattern)
#define CUBE__WITHIN(low, high) \
    || (uint64_t)cube__selector - (uint64_t)(low) <= (uint64_t)(high) - (uint64_t)(low)
#define CUBE__MATCHES(arm) (false CUBE__EACH_PATTERN(CUBE__EQUALS, CUBE__WITHIN, arm))
#define CUBE__ELSE_VALUE(c, index, arm) CUBE__IF_ELSE(arm)(CUBE__AS_ELSE, CUBE__DROP)(arm)
#define CUBE__AS_ELSE(arm) CUBE__ARM_VALUE(arm),
#define CUBE__OTHER_ARM(c, index, arm) CUBE__IF_ELSE(arm)(CUBE__DROP, CUBE__AS_OTHER)(arm)
#define CUBE__AS_OTHER(arm) , (CUBE__MATCHES(arm), CUBE__ARM_VALUE(arm))
#define CUBE__CHOOSE_ARM(...) CUBE__CHOICE(__VA_ARGS__)

/* A switch that does nothing has the compiler look for duplicate and overlapping patterns. */
#define CUBE__LABEL(pattern) case pattern:;
#define CUBE__RANGE_LABEL(low, high) \
    case low ... high:; \
        CUBE__REQUIRE((low) <= (high), "cube_range goes from low to high");
#define CUBE__LABELS(c, index, arm) CUBE__EACH_PATTERN(CUBE__LABEL, CUBE__RANGE_LABEL, arm)
#define CUBE__REJECT_DUPLICATES(...) \
    switch (cube__selector) { \
        CUBE__EACH(CUBE__LABELS, ~, __VA_ARGS__) \
    default:; \
    }

#endif
