/* Preprocessor helpers: paste, count, choose and repeat. */
#ifndef CUBE_DETAIL_BASE_PP_H
#define CUBE_DETAIL_BASE_PP_H

/* Each of these expands its arguments first, which is why it has two steps. */
#define CUBE__CAT(a, ...) CUBE__CAT_NOW(a, __VA_ARGS__)
#define CUBE__CAT_NOW(a, ...) a##__VA_ARGS__
#define CUBE__CAT3(a, b, c) CUBE__CAT3_NOW(a, b, c)
#define CUBE__CAT3_NOW(a, b, c) a##b##c
#define CUBE__TEXT(...) CUBE__TEXT_NOW(__VA_ARGS__)
#define CUBE__TEXT_NOW(...) #__VA_ARGS__
#define CUBE__FIRST(...) CUBE__FIRST_NOW(__VA_ARGS__, ~)
#define CUBE__FIRST_NOW(first, ...) first
#define CUBE__SECOND(...) CUBE__SECOND_NOW(__VA_ARGS__, ~)
#define CUBE__SECOND_NOW(first, second, ...) second
#define CUBE__THIRD(...) CUBE__THIRD_NOW(__VA_ARGS__, ~)
#define CUBE__THIRD_NOW(first, second, third, ...) third
#define CUBE__REST(...) CUBE__REST_NOW(__VA_ARGS__)
#define CUBE__REST_NOW(first, ...) __VA_ARGS__

#define CUBE__OPEN(...) __VA_ARGS__
#define CUBE__DROP(...)
#define CUBE__PRAGMA(...) _Pragma(#__VA_ARGS__)

/* CUBE__IF(1)(a, b) is a, and CUBE__IF(0)(a, b) is b. */
#define CUBE__IF(bit) CUBE__CAT(CUBE__IF_, bit)
#define CUBE__IF_1(yes, ...) yes
#define CUBE__IF_0(yes, ...) __VA_ARGS__

/* A probe that expands to CUBE__FOUND pushes a 1 into second place. */
#define CUBE__FOUND ~, 1,
#define CUBE__PROBE(...) CUBE__SECOND(__VA_ARGS__, 0)

/* 1 if x is exactly the word for which `prefix##word` is defined as CUBE__FOUND. */
#define CUBE__IS_WORD(prefix, x) CUBE__WORD_ALONE(CUBE__CAT(prefix, x), 0, 0)
#define CUBE__WORD_ALONE(...) \
    CUBE__IF(CUBE__SECOND(__VA_ARGS__))(CUBE__IS_EMPTY(CUBE__THIRD(__VA_ARGS__)), 0)

#define CUBE__IS_EMPTY(...) CUBE__FIRST(__VA_OPT__(0, ) 1)

/* 1 for "(1, 2)"; 0 for "1" and for "(u8)1". */
#define CUBE__IS_LIST(x) CUBE__IS_EMPTY(CUBE__DROP x)

/* 1 for "()(a, b)". No C expression starts with "()", so it marks a range or a splat. */
#define CUBE__IS_MARKED(x) CUBE__PROBE(CUBE__MARK_PROBE x)
#define CUBE__MARK_PROBE(...) CUBE__MARK_PROBE_##__VA_OPT__(FILLED)
#define CUBE__MARK_PROBE_ CUBE__FOUND
#define CUBE__UNMARK(x) CUBE__UNMARK_NOW(CUBE__DROP x)
#define CUBE__UNMARK_NOW(list) CUBE__OPEN list

/* "(a, b)" and "a" both become a bare list. */
#define CUBE__AS_LIST(x) CUBE__IF(CUBE__IS_LIST(x))(CUBE__OPEN_LIST, CUBE__OPEN)(x)
#define CUBE__OPEN_LIST(x) CUBE__OPEN x

#include "pp_tables.h"

/* The number of arguments, from 0 to 130. */
#define CUBE__COUNT(...) CUBE__COUNT_NOW(__VA_ARGS__ __VA_OPT__(, ) CUBE__COUNTDOWN)
#define CUBE__COUNT_NOW(...) CUBE__ARGUMENT_131(__VA_ARGS__, ~)

/* CUBE__EACH(m, c, x, y) is m(c, 0, x) m(c, 1, y), for up to 32 items. A macro cannot expand
 * inside itself, so an m that needs a second loop uses CUBE__INNER_EACH (up to 16 items). */
#define CUBE__EACH(m, c, ...) CUBE__CAT(CUBE__EACH_, CUBE__COUNT(__VA_ARGS__))(m, c, 0, __VA_ARGS__)
#define CUBE__INNER_EACH(m, c, ...) \
    CUBE__CAT(CUBE__INNER_, CUBE__COUNT(__VA_ARGS__))(m, c, 0, __VA_ARGS__)

/* (a, b, c) becomes (c, a, b), so that a macro can name the argument after a list of indices. */
#define CUBE__LAST_FIRST(...) CUBE__CAT(CUBE__ROTATE_, CUBE__COUNT(__VA_ARGS__))(__VA_ARGS__)

/* (a, b, c, d) becomes (d, c, a, b). */
#define CUBE__LAST_TWO_FIRST(...) CUBE__ROTATE_REST(CUBE__LAST_FIRST(__VA_ARGS__))
#define CUBE__ROTATE_REST(...) CUBE__FIRST(__VA_ARGS__), CUBE__LAST_FIRST(CUBE__REST(__VA_ARGS__))

/* (a, b, c, d) becomes (d, c, b, a). */
#define CUBE__LAST_THREE_FIRST(...) CUBE__ROTATE_REST_TWICE(CUBE__LAST_FIRST(__VA_ARGS__))
#define CUBE__ROTATE_REST_TWICE(...) \
    CUBE__FIRST(__VA_ARGS__), CUBE__LAST_TWO_FIRST(CUBE__REST(__VA_ARGS__))

#endif
