/* How a view finds the tensor maps of its parameter, where tiles are spread over units. */
#ifndef CUBE_DETAIL_VIEW_SOURCE_H
#define CUBE_DETAIL_VIEW_SOURCE_H

/* Where a view lies in the cube_streamed parameter that it came from, if its origin says so. */
typedef struct cube__mapping {
    const cube__stream_maps *maps;
    bool built; /* the launch could build the maps */
    bool cut;   /* by cube_sub, so that the maps reach past the ends of axis 0 */
    uint32_t rank;
    uint32_t at[CUBE_MAX_RANK]; /* from the innermost axis */
} cube__mapping;

#define CUBE__SOURCE_FIELD cube__mapping source;
#define CUBE__SET_SOURCE(view, ...) (view).source = (__VA_ARGS__)
#define CUBE__CLEAR_SOURCE(view) (view).source = cube__source_of(NULL, false, 0)

/* `to` starts `index` further along axis 0 of `from`. */
#define CUBE__FOLLOW_SOURCE(to, from, index, cuts) \
    if ((from).origin.flags & CUBE__STREAMED) { \
        (to).source = (from).source; \
        (to).source.at[CUBE__RANK(from) - 1] += (uint32_t)(index); \
        (to).source.cut = CUBE__RANK(to) == CUBE__RANK(from) && ((cuts) || (from).source.cut); \
    } \
    (void)0

CUBE__INLINE cube__mapping cube__source_of(const cube__stream_maps *maps, bool built,
                                           uint32_t rank) {
    const cube__mapping source = {maps, built, false, rank, {0}};
    return source;
}

#endif
