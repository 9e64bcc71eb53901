/* Steps to the next instance of a generic section. Included once for each instance.
 *
 * A #define cannot capture a value, so each number is held as one macro for each bit. */
// clang-format off

/* Keep the instance number, then add one to it. */
#undef CUBE__BEFORE_0
#if CUBE__NOW_0
#define CUBE__BEFORE_0 1
#else
#define CUBE__BEFORE_0 0
#endif
#undef CUBE__BEFORE_1
#if CUBE__NOW_1
#define CUBE__BEFORE_1 1
#else
#define CUBE__BEFORE_1 0
#endif
#undef CUBE__BEFORE_2
#if CUBE__NOW_2
#define CUBE__BEFORE_2 1
#else
#define CUBE__BEFORE_2 0
#endif
#undef CUBE__BEFORE_3
#if CUBE__NOW_3
#define CUBE__BEFORE_3 1
#else
#define CUBE__BEFORE_3 0
#endif
#undef CUBE__BEFORE_4
#if CUBE__NOW_4
#define CUBE__BEFORE_4 1
#else
#define CUBE__BEFORE_4 0
#endif
#undef CUBE__BEFORE_5
#if CUBE__NOW_5
#define CUBE__BEFORE_5 1
#else
#define CUBE__BEFORE_5 0
#endif
#undef CUBE__BEFORE_6
#if CUBE__NOW_6
#define CUBE__BEFORE_6 1
#else
#define CUBE__BEFORE_6 0
#endif
#undef CUBE__NOW_0
#if CUBE__GENERIC_OPEN && (CUBE__NUMBER(_BEFORE) + 1) & 1
#define CUBE__NOW_0 1
#else
#define CUBE__NOW_0 0
#endif
#undef CUBE__NOW_1
#if CUBE__GENERIC_OPEN && (CUBE__NUMBER(_BEFORE) + 1) & 2
#define CUBE__NOW_1 1
#else
#define CUBE__NOW_1 0
#endif
#undef CUBE__NOW_2
#if CUBE__GENERIC_OPEN && (CUBE__NUMBER(_BEFORE) + 1) & 4
#define CUBE__NOW_2 1
#else
#define CUBE__NOW_2 0
#endif
#undef CUBE__NOW_3
#if CUBE__GENERIC_OPEN && (CUBE__NUMBER(_BEFORE) + 1) & 8
#define CUBE__NOW_3 1
#else
#define CUBE__NOW_3 0
#endif
#undef CUBE__NOW_4
#if CUBE__GENERIC_OPEN && (CUBE__NUMBER(_BEFORE) + 1) & 16
#define CUBE__NOW_4 1
#else
#define CUBE__NOW_4 0
#endif
#undef CUBE__NOW_5
#if CUBE__GENERIC_OPEN && (CUBE__NUMBER(_BEFORE) + 1) & 32
#define CUBE__NOW_5 1
#else
#define CUBE__NOW_5 0
#endif
#undef CUBE__NOW_6
#if CUBE__GENERIC_OPEN && (CUBE__NUMBER(_BEFORE) + 1) & 64
#define CUBE__NOW_6 1
#else
#define CUBE__NOW_6 0
#endif

/* Split it into a row of CUBE_TYPES and a row of CUBE_CONFIGS. */
#undef CUBE__TYPE_0
#if CUBE__NUMBER(_NOW) / CUBE__CONFIG_ROWS & 1
#define CUBE__TYPE_0 1
#else
#define CUBE__TYPE_0 0
#endif
#undef CUBE__TYPE_1
#if CUBE__NUMBER(_NOW) / CUBE__CONFIG_ROWS & 2
#define CUBE__TYPE_1 1
#else
#define CUBE__TYPE_1 0
#endif
#undef CUBE__TYPE_2
#if CUBE__NUMBER(_NOW) / CUBE__CONFIG_ROWS & 4
#define CUBE__TYPE_2 1
#else
#define CUBE__TYPE_2 0
#endif
#undef CUBE__TYPE_3
#if CUBE__NUMBER(_NOW) / CUBE__CONFIG_ROWS & 8
#define CUBE__TYPE_3 1
#else
#define CUBE__TYPE_3 0
#endif
#undef CUBE__TYPE_4
#if CUBE__NUMBER(_NOW) / CUBE__CONFIG_ROWS & 16
#define CUBE__TYPE_4 1
#else
#define CUBE__TYPE_4 0
#endif
#undef CUBE__TYPE_5
#if CUBE__NUMBER(_NOW) / CUBE__CONFIG_ROWS & 32
#define CUBE__TYPE_5 1
#else
#define CUBE__TYPE_5 0
#endif
#undef CUBE__TYPE_6
#if CUBE__NUMBER(_NOW) / CUBE__CONFIG_ROWS & 64
#define CUBE__TYPE_6 1
#else
#define CUBE__TYPE_6 0
#endif
#undef CUBE__CONFIG_0
#if CUBE__NUMBER(_NOW) % CUBE__CONFIG_ROWS & 1
#define CUBE__CONFIG_0 1
#else
#define CUBE__CONFIG_0 0
#endif
#undef CUBE__CONFIG_1
#if CUBE__NUMBER(_NOW) % CUBE__CONFIG_ROWS & 2
#define CUBE__CONFIG_1 1
#else
#define CUBE__CONFIG_1 0
#endif
#undef CUBE__CONFIG_2
#if CUBE__NUMBER(_NOW) % CUBE__CONFIG_ROWS & 4
#define CUBE__CONFIG_2 1
#else
#define CUBE__CONFIG_2 0
#endif
#undef CUBE__CONFIG_3
#if CUBE__NUMBER(_NOW) % CUBE__CONFIG_ROWS & 8
#define CUBE__CONFIG_3 1
#else
#define CUBE__CONFIG_3 0
#endif
#undef CUBE__CONFIG_4
#if CUBE__NUMBER(_NOW) % CUBE__CONFIG_ROWS & 16
#define CUBE__CONFIG_4 1
#else
#define CUBE__CONFIG_4 0
#endif
#undef CUBE__CONFIG_5
#if CUBE__NUMBER(_NOW) % CUBE__CONFIG_ROWS & 32
#define CUBE__CONFIG_5 1
#else
#define CUBE__CONFIG_5 0
#endif
#undef CUBE__CONFIG_6
#if CUBE__NUMBER(_NOW) % CUBE__CONFIG_ROWS & 64
#define CUBE__CONFIG_6 1
#else
#define CUBE__CONFIG_6 0
#endif
