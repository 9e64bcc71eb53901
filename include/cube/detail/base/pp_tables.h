/* The numbered rows behind pp.h. */
#ifndef CUBE_DETAIL_BASE_PP_TABLES_H
#define CUBE_DETAIL_BASE_PP_TABLES_H
// clang-format off

#define CUBE__COUNTDOWN 130, 129, 128, 127, 126, 125, 124, 123, 122, 121, 120, 119, 118, 117, \
    116, 115, 114, 113, 112, 111, 110, 109, 108, 107, 106, 105, 104, 103, 102, 101, 100, 99, 98, \
    97, 96, 95, 94, 93, 92, 91, 90, 89, 88, 87, 86, 85, 84, 83, 82, 81, 80, 79, 78, 77, 76, 75, \
    74, 73, 72, 71, 70, 69, 68, 67, 66, 65, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, \
    51, 50, 49, 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, \
    28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, \
    4, 3, 2, 1, 0
#define CUBE__ARGUMENT_131(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, \
    _16, _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, \
    _34, _35, _36, _37, _38, _39, _40, _41, _42, _43, _44, _45, _46, _47, _48, _49, _50, _51, \
    _52, _53, _54, _55, _56, _57, _58, _59, _60, _61, _62, _63, _64, _65, _66, _67, _68, _69, \
    _70, _71, _72, _73, _74, _75, _76, _77, _78, _79, _80, _81, _82, _83, _84, _85, _86, _87, \
    _88, _89, _90, _91, _92, _93, _94, _95, _96, _97, _98, _99, _100, _101, _102, _103, _104, \
    _105, _106, _107, _108, _109, _110, _111, _112, _113, _114, _115, _116, _117, _118, _119, \
    _120, _121, _122, _123, _124, _125, _126, _127, _128, _129, _130, n, ...) n

#define CUBE__NEXT(i) CUBE__NEXT_##i
#define CUBE__NEXT_0 1
#define CUBE__NEXT_1 2
#define CUBE__NEXT_2 3
#define CUBE__NEXT_3 4
#define CUBE__NEXT_4 5
#define CUBE__NEXT_5 6
#define CUBE__NEXT_6 7
#define CUBE__NEXT_7 8
#define CUBE__NEXT_8 9
#define CUBE__NEXT_9 10
#define CUBE__NEXT_10 11
#define CUBE__NEXT_11 12
#define CUBE__NEXT_12 13
#define CUBE__NEXT_13 14
#define CUBE__NEXT_14 15
#define CUBE__NEXT_15 16
#define CUBE__NEXT_16 17
#define CUBE__NEXT_17 18
#define CUBE__NEXT_18 19
#define CUBE__NEXT_19 20
#define CUBE__NEXT_20 21
#define CUBE__NEXT_21 22
#define CUBE__NEXT_22 23
#define CUBE__NEXT_23 24
#define CUBE__NEXT_24 25
#define CUBE__NEXT_25 26
#define CUBE__NEXT_26 27
#define CUBE__NEXT_27 28
#define CUBE__NEXT_28 29
#define CUBE__NEXT_29 30
#define CUBE__NEXT_30 31
#define CUBE__NEXT_31 32

#define CUBE__EACH_0(m, c, i, ...)
#define CUBE__EACH_1(m, c, i, x) m(c, i, x)
#define CUBE__EACH_2(m, c, i, x, ...) m(c, i, x) CUBE__EACH_1(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_3(m, c, i, x, ...) m(c, i, x) CUBE__EACH_2(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_4(m, c, i, x, ...) m(c, i, x) CUBE__EACH_3(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_5(m, c, i, x, ...) m(c, i, x) CUBE__EACH_4(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_6(m, c, i, x, ...) m(c, i, x) CUBE__EACH_5(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_7(m, c, i, x, ...) m(c, i, x) CUBE__EACH_6(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_8(m, c, i, x, ...) m(c, i, x) CUBE__EACH_7(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_9(m, c, i, x, ...) m(c, i, x) CUBE__EACH_8(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_10(m, c, i, x, ...) m(c, i, x) CUBE__EACH_9(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_11(m, c, i, x, ...) m(c, i, x) CUBE__EACH_10(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_12(m, c, i, x, ...) m(c, i, x) CUBE__EACH_11(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_13(m, c, i, x, ...) m(c, i, x) CUBE__EACH_12(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_14(m, c, i, x, ...) m(c, i, x) CUBE__EACH_13(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_15(m, c, i, x, ...) m(c, i, x) CUBE__EACH_14(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_16(m, c, i, x, ...) m(c, i, x) CUBE__EACH_15(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_17(m, c, i, x, ...) m(c, i, x) CUBE__EACH_16(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_18(m, c, i, x, ...) m(c, i, x) CUBE__EACH_17(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_19(m, c, i, x, ...) m(c, i, x) CUBE__EACH_18(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_20(m, c, i, x, ...) m(c, i, x) CUBE__EACH_19(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_21(m, c, i, x, ...) m(c, i, x) CUBE__EACH_20(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_22(m, c, i, x, ...) m(c, i, x) CUBE__EACH_21(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_23(m, c, i, x, ...) m(c, i, x) CUBE__EACH_22(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_24(m, c, i, x, ...) m(c, i, x) CUBE__EACH_23(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_25(m, c, i, x, ...) m(c, i, x) CUBE__EACH_24(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_26(m, c, i, x, ...) m(c, i, x) CUBE__EACH_25(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_27(m, c, i, x, ...) m(c, i, x) CUBE__EACH_26(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_28(m, c, i, x, ...) m(c, i, x) CUBE__EACH_27(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_29(m, c, i, x, ...) m(c, i, x) CUBE__EACH_28(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_30(m, c, i, x, ...) m(c, i, x) CUBE__EACH_29(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_31(m, c, i, x, ...) m(c, i, x) CUBE__EACH_30(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__EACH_32(m, c, i, x, ...) m(c, i, x) CUBE__EACH_31(m, c, CUBE__NEXT(i), __VA_ARGS__)

#define CUBE__INNER_0(m, c, i, ...)
#define CUBE__INNER_1(m, c, i, x) m(c, i, x)
#define CUBE__INNER_2(m, c, i, x, ...) m(c, i, x) CUBE__INNER_1(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_3(m, c, i, x, ...) m(c, i, x) CUBE__INNER_2(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_4(m, c, i, x, ...) m(c, i, x) CUBE__INNER_3(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_5(m, c, i, x, ...) m(c, i, x) CUBE__INNER_4(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_6(m, c, i, x, ...) m(c, i, x) CUBE__INNER_5(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_7(m, c, i, x, ...) m(c, i, x) CUBE__INNER_6(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_8(m, c, i, x, ...) m(c, i, x) CUBE__INNER_7(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_9(m, c, i, x, ...) m(c, i, x) CUBE__INNER_8(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_10(m, c, i, x, ...) m(c, i, x) CUBE__INNER_9(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_11(m, c, i, x, ...) m(c, i, x) CUBE__INNER_10(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_12(m, c, i, x, ...) m(c, i, x) CUBE__INNER_11(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_13(m, c, i, x, ...) m(c, i, x) CUBE__INNER_12(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_14(m, c, i, x, ...) m(c, i, x) CUBE__INNER_13(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_15(m, c, i, x, ...) m(c, i, x) CUBE__INNER_14(m, c, CUBE__NEXT(i), __VA_ARGS__)
#define CUBE__INNER_16(m, c, i, x, ...) m(c, i, x) CUBE__INNER_15(m, c, CUBE__NEXT(i), __VA_ARGS__)

#define CUBE__ROTATE_1(a) a
#define CUBE__ROTATE_2(a, b) b, a
#define CUBE__ROTATE_3(a, b, c) c, a, b
#define CUBE__ROTATE_4(a, b, c, d) d, a, b, c
#define CUBE__ROTATE_5(a, b, c, d, e) e, a, b, c, d
#define CUBE__ROTATE_6(a, b, c, d, e, f) f, a, b, c, d, e
#define CUBE__ROTATE_7(a, b, c, d, e, f, g) g, a, b, c, d, e, f
#define CUBE__ROTATE_8(a, b, c, d, e, f, g, h) h, a, b, c, d, e, f, g
#define CUBE__ROTATE_9(a, b, c, d, e, f, g, h, i) i, a, b, c, d, e, f, g, h
#define CUBE__ROTATE_10(a, b, c, d, e, f, g, h, i, j) j, a, b, c, d, e, f, g, h, i
#define CUBE__ROTATE_11(a, b, c, d, e, f, g, h, i, j, k) k, a, b, c, d, e, f, g, h, i, j

/* A list of n items, to repeat something n times. */
#define CUBE__TILDES_0
#define CUBE__TILDES_1 ~
#define CUBE__TILDES_2 ~, ~
#define CUBE__TILDES_3 ~, ~, ~
#define CUBE__TILDES_4 ~, ~, ~, ~
#define CUBE__TILDES_5 ~, ~, ~, ~, ~
#define CUBE__TILDES_6 ~, ~, ~, ~, ~, ~
#define CUBE__TILDES_7 ~, ~, ~, ~, ~, ~, ~
#define CUBE__TILDES_8 ~, ~, ~, ~, ~, ~, ~, ~
#define CUBE__TILDES_9 ~, ~, ~, ~, ~, ~, ~, ~, ~
#define CUBE__TILDES_10 ~, ~, ~, ~, ~, ~, ~, ~, ~, ~
#define CUBE__TILDES_11 ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~
#define CUBE__TILDES_12 ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~

#define CUBE__IS_EVEN(i) CUBE__PROBE(CUBE__CAT(CUBE__EVEN_, i))
#define CUBE__EVEN_0 CUBE__FOUND
#define CUBE__EVEN_2 CUBE__FOUND
#define CUBE__EVEN_4 CUBE__FOUND
#define CUBE__EVEN_6 CUBE__FOUND
#define CUBE__EVEN_8 CUBE__FOUND
#define CUBE__EVEN_10 CUBE__FOUND
#define CUBE__EVEN_12 CUBE__FOUND
#define CUBE__EVEN_14 CUBE__FOUND

// clang-format on
#endif
