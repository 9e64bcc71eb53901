/* Adds one to the number of the generic section, which keeps cube_local names apart. From the top
 * bit down, a bit flips when all the bits below it are set. Included once for each section. */
// clang-format off
#if (CUBE__NUMBER(_SECTION) + 1) & 64
#undef CUBE__SECTION_6
#define CUBE__SECTION_6 1
#else
#undef CUBE__SECTION_6
#define CUBE__SECTION_6 0
#endif
#if (CUBE__NUMBER(_SECTION) + 1) & 32
#undef CUBE__SECTION_5
#define CUBE__SECTION_5 1
#else
#undef CUBE__SECTION_5
#define CUBE__SECTION_5 0
#endif
#if (CUBE__NUMBER(_SECTION) + 1) & 16
#undef CUBE__SECTION_4
#define CUBE__SECTION_4 1
#else
#undef CUBE__SECTION_4
#define CUBE__SECTION_4 0
#endif
#if (CUBE__NUMBER(_SECTION) + 1) & 8
#undef CUBE__SECTION_3
#define CUBE__SECTION_3 1
#else
#undef CUBE__SECTION_3
#define CUBE__SECTION_3 0
#endif
#if (CUBE__NUMBER(_SECTION) + 1) & 4
#undef CUBE__SECTION_2
#define CUBE__SECTION_2 1
#else
#undef CUBE__SECTION_2
#define CUBE__SECTION_2 0
#endif
#if (CUBE__NUMBER(_SECTION) + 1) & 2
#undef CUBE__SECTION_1
#define CUBE__SECTION_1 1
#else
#undef CUBE__SECTION_1
#define CUBE__SECTION_1 0
#endif
#if (CUBE__NUMBER(_SECTION) + 1) & 1
#undef CUBE__SECTION_0
#define CUBE__SECTION_0 1
#else
#undef CUBE__SECTION_0
#define CUBE__SECTION_0 0
#endif
