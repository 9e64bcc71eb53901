/* The state of a generic section, as cube_kernel reads it. */
#ifndef CUBE_DETAIL_GENERIC_STATE_H
#define CUBE_DETAIL_GENERIC_STATE_H

#include "../base/compiler.h"
#include "../base/spelling.h"

/* Each counter is seven macros of one bit: CUBE__NOW_0 to CUBE__NOW_6. NOW is the instance, BEFORE
 * the one before it, TYPE and CONFIG its rows, and SECTION counts the sections so far. */
#define CUBE__EACH_BIT(m, counter) \
    CUBE__WITH_BITS(m, CUBE_##counter##_6, CUBE_##counter##_5, CUBE_##counter##_4, \
                    CUBE_##counter##_3, CUBE_##counter##_2, CUBE_##counter##_1, \
                    CUBE_##counter##_0)
#define CUBE__WITH_BITS(m, ...) m(__VA_ARGS__)
#define CUBE__NUMBER(counter) CUBE__EACH_BIT(CUBE__ADD_BITS, counter)
#define CUBE__ADD_BITS(g, f, e, d, c, b, a) (64 * g + 32 * f + 16 * e + 8 * d + 4 * c + 2 * b + a)
#define CUBE__BITS_OF(counter) CUBE__EACH_BIT(CUBE__PASTE_BITS, counter)
#define CUBE__PASTE_BITS(g, f, e, d, c, b, a) _##g##f##e##d##c##b##a

/* The row of a list that a counter names: each set bit drops that many rows from the front. */
#define CUBE__ROW_AT(counter, ...) \
    CUBE__ROW_BY_BITS(CUBE__EACH_BIT(CUBE__OPEN, counter), __VA_ARGS__)
#define CUBE__ROW_BY_BITS(...) CUBE__ROW_BY_BITS_NOW(__VA_ARGS__)
#define CUBE__ROW_BY_BITS_NOW(g, f, e, d, c, b, a, ...) \
    CUBE__FIRST(CUBE__SKIP_IF(g, 64)(CUBE__SKIP_IF(f, 32)(CUBE__SKIP_IF(e, 16)(CUBE__SKIP_IF( \
        d, 8)(CUBE__SKIP_IF(c, 4)(CUBE__SKIP_IF(b, 2)(CUBE__SKIP_IF(a, 1)(__VA_ARGS__))))))))
#define CUBE__SKIP_IF(bit, rows) CUBE__IF(bit)(CUBE__SKIP_##rows, CUBE__OPEN)
#define CUBE__SKIP_1(...) CUBE__REST(__VA_ARGS__)
#define CUBE__SKIP_2(...) CUBE__SKIP_1(CUBE__SKIP_1(__VA_ARGS__))
#define CUBE__SKIP_4(...) CUBE__SKIP_2(CUBE__SKIP_2(__VA_ARGS__))
#define CUBE__SKIP_8(...) CUBE__SKIP_4(CUBE__SKIP_4(__VA_ARGS__))
#define CUBE__SKIP_16(...) CUBE__SKIP_8(CUBE__SKIP_8(__VA_ARGS__))
#define CUBE__SKIP_32(...) CUBE__SKIP_16(CUBE__SKIP_16(__VA_ARGS__))
#define CUBE__SKIP_64(...) CUBE__SKIP_32(CUBE__SKIP_32(__VA_ARGS__))

/* T and U as they are spelled in the list. `none` is no spelling, and has the number 0. */
#define CUBE__TYPE_PAIR CUBE__AS_LIST(CUBE__ROW_AT(_TYPE, CUBE__TYPE_LIST))
#define CUBE__T_SPELLING CUBE__FIRST(CUBE__TYPE_PAIR)
#define CUBE__U_SPELLING CUBE__SECOND(CUBE__TYPE_PAIR, none)
#define CUBE__T_NUMBER CUBE__LISTED_DTYPE(CUBE__T_SPELLING)
#define CUBE__U_NUMBER CUBE__LISTED_DTYPE(CUBE__U_SPELLING)
#define CUBE__TYPE_ROWS CUBE__COUNT(CUBE__TYPE_LIST)

/* Once CUBE_STRUCTS is defined, a word that spells no number's type is a struct's name. */
#define CUBE__IS_STRUCT(word) \
    CUBE__IF(CUBE__HAS_STRUCTS) \
    (CUBE__IF(CUBE__IS_SPELLING(word))(0, CUBE__SECOND(CUBE__CAT(CUBE__NO_TYPE_, word), 1)), 0)
#define CUBE__NO_TYPE_none ~, 0
#define CUBE__NO_TYPE_kernel ~, 0
#define CUBE__LISTED_TYPE(word) \
    CUBE__IF(CUBE__IS_STRUCT(word))(word, CUBE__CAT(cube_, CUBE__SPELLED_NAME(word)))
#define CUBE__LISTED_DTYPE(word) \
    CUBE__IF(CUBE__IS_STRUCT(word))(CUBE__STRUCT + sizeof(word), CUBE__SPELLED_NUMBER(word))

/* A tensor knows only its struct's size, so a launch could not tell two of one size apart. */
#define CUBE__REQUIRE_OWN_SIZE(word, place) \
    CUBE__REQUIRE(1 CUBE__EACH(CUBE__AND_TOLD_APART, (word, place), CUBE__TYPE_LIST), \
                  "two structs in CUBE_TYPES have one size, so a launch cannot tell them apart; " \
                  "give each a file or a kernel of its own")
#define CUBE__AND_TOLD_APART(c, index, row) \
    &&CUBE__TOLD_APART(CUBE__FIRST c, CUBE__LISTED_TYPE(CUBE__PLACE_IN(CUBE__SECOND c, row)))
#define CUBE__PLACE_IN(place, row) place(row)
#define CUBE__T_IN(row) CUBE__FIRST(CUBE__AS_LIST(row))
#define CUBE__U_IN(row) CUBE__SECOND(CUBE__AS_LIST(row))
#define CUBE__TOLD_APART(A, B) (CUBE__SAME(A, B) || CUBE__DTYPE(A) != CUBE__DTYPE(B))

/* The preprocessor cannot compare two structs' names, so the string stops an #if. */
#define CUBE__TYPE_IS(a, b) \
    CUBE__IF(CUBE__IS_STRUCT(a)) \
    (CUBE__IF(CUBE__IS_STRUCT(b))( \
         (sizeof "cube: #if cannot compare structs; use cube_typed" && CUBE__SAME(a, b)), 0), \
     (CUBE__SPELLED_NUMBER(a) == CUBE__SPELLED_NUMBER(b)))

#define CUBE__CONSTANTS_GIVEN CUBE__AS_LIST(CUBE__ROW_AT(_CONFIG, CUBE__CONFIG_LIST))
#define CUBE__CONSTANT_COUNT CUBE__COUNT(CUBE__CONSTANTS_GIVEN)
#define CUBE__CONSTANTS CUBE__IF(CUBE__IS_EMPTY(CUBE__CONSTANTS_GIVEN))(0, CUBE__CONSTANTS_GIVEN)
#define CUBE__CONFIG_ROWS CUBE__COUNT(CUBE__CONFIG_LIST)

#define CUBE__NO_CONSTANT cube_const_is_past_the_end_of_the_CUBE_CONFIGS_row
#define CUBE__CONSTANT_AT(index, ...) \
    CUBE__CAT(CUBE__CONSTANT_, index) \
    (__VA_ARGS__ __VA_OPT__(, ) CUBE__NO_CONSTANT, CUBE__NO_CONSTANT, CUBE__NO_CONSTANT, \
     CUBE__NO_CONSTANT, CUBE__NO_CONSTANT, CUBE__NO_CONSTANT, CUBE__NO_CONSTANT, \
     CUBE__NO_CONSTANT)
#define CUBE__CONSTANT_0(...) CUBE__FIRST(__VA_ARGS__)
#define CUBE__CONSTANT_1(...) CUBE__SECOND(__VA_ARGS__)
#define CUBE__CONSTANT_2(...) CUBE__THIRD(__VA_ARGS__)
#define CUBE__CONSTANT_3(...) CUBE__SECOND(CUBE__SKIP_2(__VA_ARGS__))
#define CUBE__CONSTANT_4(...) CUBE__FIRST(CUBE__SKIP_4(__VA_ARGS__))
#define CUBE__CONSTANT_5(...) CUBE__SECOND(CUBE__SKIP_4(__VA_ARGS__))
#define CUBE__CONSTANT_6(...) CUBE__THIRD(CUBE__SKIP_4(__VA_ARGS__))
#define CUBE__CONSTANT_7(...) CUBE__SECOND(CUBE__SKIP_2(CUBE__SKIP_4(__VA_ARGS__)))

#define CUBE__IS_INDEX(which) CUBE__PROBE(CUBE__CAT(CUBE__INDEX_, which))
#define CUBE__INDEX_0 CUBE__FOUND
#define CUBE__INDEX_1 CUBE__FOUND
#define CUBE__INDEX_2 CUBE__FOUND
#define CUBE__INDEX_3 CUBE__FOUND
#define CUBE__INDEX_4 CUBE__FOUND
#define CUBE__INDEX_5 CUBE__FOUND
#define CUBE__INDEX_6 CUBE__FOUND
#define CUBE__INDEX_7 CUBE__FOUND

/* A named constant is an enumerator of its instance. #if would take that for 0, so the string stops
 * it. For a name that is not listed, the undeclared enumerator is the error. For one that is a
 * macro, it is the member that cannot have that name. */
#define CUBE__CONSTANT_NAMED(name, ...) \
    (sizeof "cube: #if needs a constant's index, not its name" ? +CUBE__ENUMERATOR(name) : 0)
#define CUBE__ENUMERATOR(name) \
    CUBE__CAT3(CUBE__CAT(cube_const_is_not_in_CUBE_CONFIG_NAMES__, name), CUBE__BITS_OF(_SECTION), \
               CUBE__BITS_OF(_NOW))
#define CUBE__NAME_CONSTANT(c, index, name) \
    struct CUBE__CAT(CUBE__ENUMERATOR(name), _and_is_no_macro) { \
        char name; \
    }; \
    enum { CUBE__ENUMERATOR(name) = CUBE__CONSTANT_AT(index, CUBE__CONSTANTS_GIVEN) };
#define CUBE__CONSTANT_NAMES \
    CUBE__EACH(CUBE__AS_TEXT, ~, CUBE__NAME_LIST) \
    CUBE__IF(CUBE__IS_EMPTY(CUBE__NAME_LIST))(NULL, )
#define CUBE__AS_TEXT(c, index, name) CUBE__TEXT(name),

/* cube__axpy_0000010, for an instance's private names. */
#define CUBE__INSTANCE_ID(name, counter) CUBE__CAT3(cube__, name, CUBE__BITS_OF(counter))

/* gpu_axpy_f32_0000010, for the names that debuggers and profilers show. The prefix goes on last,
 * since with the name alone it may spell a macro, such as cube_unchecked. */
#define CUBE__READABLE(prefix, name) \
    CUBE__CAT(prefix, CUBE__CAT3(name, CUBE__CAT(_, CUBE__T_SPELLING), CUBE__BITS_OF(_NOW)))

#define CUBE__PREVIOUS_INSTANCE(name) \
    CUBE__IF(CUBE__FIRST_INSTANCE)(NULL, &CUBE__CAT(CUBE__INSTANCE_ID(name, _BEFORE), _instance))

/* A kernel's first instance notes its section, and the later ones check that they share it. */
#define CUBE__JOIN_SECTION(name) \
    CUBE__IF(CUBE__FIRST_INSTANCE) \
    (CUBE__NOTE_SECTION, \
     CUBE__CHECK_SECTION)(cube_kernel_is_defined_once_and_a_file_has_one_generic_section_##name) \
        CUBE__IF(CUBE__GENERIC_OPEN)(CUBE__EXPECT_END, CUBE__DROP)( \
            CUBE__END_TAG, CUBE__CAT(CUBE__END_TAG, CUBE__INSTANCE_ID(name, _NOW)))
#define CUBE__NOTE_SECTION(note) enum { note = CUBE__NUMBER(_SECTION) };
#define CUBE__CHECK_SECTION(note) \
    CUBE__REQUIRE(note == CUBE__NUMBER(_SECTION), \
                  "a file has one generic section; move the second to a file of its own");

/* Makes the end of the file an error unless `struct tag` is complete by then. Each kernel does
 * this, so that the error names a line of the user's. */
#ifdef __cplusplus
template <class A, class = void> constexpr bool cube__is_complete = false;
template <class A> constexpr bool cube__is_complete<A, decltype(void(sizeof(A)))> = true;
template <class Tag> void cube__expect_end() {
    CUBE__REQUIRE(cube__is_complete<Tag>,
                  "a generic file needs CUBE_GENERIC_END, and no include guard or #pragma once");
}
#define CUBE__EXPECT_END(tag, witness) \
    struct tag; \
    CUBE__UNUSED static void (*const witness)() = cube__expect_end<struct tag>;
#elif defined __clang__
#define CUBE__EXPECT_END(tag, witness) \
    CUBE__PRAGMA(clang diagnostic push) \
    CUBE__PRAGMA(clang diagnostic ignored "-Wtentative-definition-incomplete-type") \
    CUBE__UNUSED static struct tag witness; \
    CUBE__PRAGMA(clang diagnostic pop)
#else
#define CUBE__EXPECT_END(tag, witness) CUBE__UNUSED static struct tag witness;
#endif
#define CUBE__END_TAG \
    CUBE__CAT(cube_generic_file_needs_CUBE_GENERIC_END_and_no_include_guard, \
              CUBE__BITS_OF(_SECTION))
#define CUBE__FIRST_DEPTH CUBE__CAT(cube__first_depth, CUBE__BITS_OF(_SECTION))

#define CUBE__SECTION_0 0
#define CUBE__SECTION_1 0
#define CUBE__SECTION_2 0
#define CUBE__SECTION_3 0
#define CUBE__SECTION_4 0
#define CUBE__SECTION_5 0
#define CUBE__SECTION_6 0
#include "reset.h"

#endif
