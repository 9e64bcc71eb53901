/* A stream on the CPU is a plain loop: see tile/stream.h. A staged tile is the tensor itself where
 * it can be, and else a copy. */
#ifndef CUBE_DETAIL_TARGET_CPU_STREAM_H
#define CUBE_DETAIL_TARGET_CPU_STREAM_H

typedef struct cube__stream {
    uint32_t step, steps;
} cube__stream;

#define CUBE__STREAM_VARIABLE(name, ...) cube__stream name = __VA_ARGS__
#define CUBE__BESIDE_FETCH(name) __typeof__(*cube__type_of_##name) cube__copy_of_##name
#define CUBE__BEGIN_STREAM(name, steps, units, watched) \
    const cube__stream cube__begun = {0, steps}; \
    cube__begun

#define CUBE__NEXT_STEP(stream, index, ...) \
    (stream.step < stream.steps && CUBE__VALUE(({ \
         index = stream.step; \
         CUBE__PASS(_MARK, true, __VA_ARGS__) \
         CUBE__PASS(_PLACE, ~, __VA_ARGS__) \
         CUBE__PASS(_MARK, false, __VA_ARGS__) \
         true; \
     })))

CUBE__INLINE void cube__end_step(cube__stream *stream) {
    stream->step++;
}

/* The kernel may write a mutable view while the tile lives. */
#define CUBE__PLACE_FETCH(id, index, name, view, at, indices, ...) \
    { \
        CUBE__LOCATE_AT(cube__viewed, view, CUBE__OPEN at); \
        CUBE__AIM(name, indices); \
        cube__place_fetch(&name.cube__state, &cube__wanted, \
                          (char *)cube__copy_of_##name.cube__lanes, \
                          CUBE__IS_MUTABLE(cube__viewed)); \
    }

CUBE__INLINE void cube__copy_strided(char *to, const char *from, size_t low, size_t high,
                                     size_t stride, size_t size) {
    for (size_t column = low; column < high; column++)
        CUBE__COPY(to + column * size, cube__displaced(from, column * stride * size), size);
}

/* One copy of this serves every fetch and level of SIMD, which saves compile time. */
static CUBE__UNUSED __attribute__((noinline)) void cube__copy_fetch(char *to,
                                                                    const cube__fetch *fetch) {
    const cube__staging shape = fetch->shape;
    const size_t size = shape.size, stride = fetch->patch.strides[2], low = fetch->patch.low[2];
    for (uint32_t row = 0; row < shape.layers * shape.rows; row++, to += shape.columns * size) {
        const cube__fetched_row from = cube__row_of(fetch, row / shape.rows, row % shape.rows);
        const size_t high = from.inside ? fetch->patch.high[2] : 0;
        if (high - low != shape.columns)
            __builtin_memset(to, 0, shape.columns * size);
        if (stride == 1 && high > low)
            CUBE__COPY(to + low * size, cube__displaced(from.first, low * size),
                       (high - low) * size);
        else if (size == 1)
            cube__copy_strided(to, from.first, low, high, stride, 1);
        else if (size == 2)
            cube__copy_strided(to, from.first, low, high, stride, 2);
        else if (size == 4)
            cube__copy_strided(to, from.first, low, high, stride, 4);
        else
            cube__copy_strided(to, from.first, low, high, stride, 8);
    }
}

CUBE__INLINE void cube__place_fetch(cube__tile_state *state, const cube__fetch *fetch, char *copy,
                                    bool may_change) {
    const cube__staging shape = fetch->shape;
    const bool in_place = !may_change && fetch->patch.whole && fetch->patch.strides[2] == 1;
    state->label = fetch->name;
    state->data = in_place ? fetch->patch.first : copy;
    state->strides[0] = in_place ? fetch->patch.strides[0] : (size_t)shape.rows * shape.columns;
    state->strides[1] = in_place ? fetch->patch.strides[1] : shape.columns;
    if (!in_place) {
        const cube__fetch kept = *fetch;
        cube__copy_fetch(copy, &kept);
    }
}

#endif
