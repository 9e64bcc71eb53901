/* An instance's entry point and description on the portable target: see abi/portable.h. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_COMPILED_H
#define CUBE_DETAIL_TARGET_PORTABLE_COMPILED_H

#include "../gpu/description.h"

template <size_t bytes> struct cube__words { uint64_t words[(bytes + 7) / 8]; };

/* TAKE lists the entry's parameters, and PUT makes the argument block of them. */
#define CUBE__TAKE_ATTRIBUTE(...)
#define CUBE__TAKE_WORDS(id, index, name) \
    , cube__words<sizeof(CUBE__CAT(id, _arguments)::name)> cube__given_##index
#define CUBE__TAKE_PLAIN(id, index, kind, Type, name) CUBE__TAKE_WORDS(id, index, name)
#define CUBE__TAKE_VIEW(id, index, access, Element, name, ...) \
    , char *cube__buffer_##index CUBE__TAKE_WORDS(id, index, name)
#define CUBE__TAKE_PART(id, index, ...) CUBE__TAKE_VIEW(id, index, ~, __VA_ARGS__)
#define CUBE__TAKE_BULK CUBE__TAKE_VIEW
#define CUBE__TAKE_STREAMED CUBE__TAKE_PART

#define CUBE__PUT_ATTRIBUTE(...)
#define CUBE__PUT_PLAIN(id, index, kind, Type, name) \
    CUBE__COPY((void *)&cube__block.name, &cube__given_##index, sizeof cube__block.name);
#define CUBE__PUT_VIEW(id, index, access, Element, name, ...) \
    CUBE__PUT_PLAIN(id, index, ~, ~, name) \
    cube__block.name.data = \
        (decltype(cube__block.name.data))(cube__buffer_##index + cube__given_##index.words[0]);
#define CUBE__PUT_PART(id, index, ...) CUBE__PUT_VIEW(id, index, ~, __VA_ARGS__)
#define CUBE__PUT_BULK CUBE__PUT_VIEW
#define CUBE__PUT_STREAMED CUBE__PUT_PART

template <bool tiled, uint32_t x, uint32_t y, uint32_t z, class Block>
CUBE__DEVICE void cube__begin_kernel(Block &block, char *state, CUBE__LOCAL uint4 *memory,
                                     cube__portable_head head) {
    cube__now.state = (CUBE__GLOBAL cube__portable_state *)(cube__portable_state *)state;
    cube__now.memory = (CUBE__LOCAL char *)memory;
    cube__now.kernel = head.kernel;
    cube__now.launch = head.launch;
    cube__now.given = head.given;
    cube__now.faults = 0;
    if constexpr (tiled)
        block.cube__allowed.room = head.room;
    if constexpr (x > 0) {
        const uint32_t on_x = cube__units_on(0), on_y = cube__units_on(1), on_z = cube__units_on(2);
        const uint32_t at_x = cube__unit_at(0), at_y = cube__unit_at(1), at_z = cube__unit_at(2);
        __builtin_assume(on_x == x && on_y == y && on_z == z);
        __builtin_assume(at_x < x && at_y < y && at_z < z);
    }
}

#undef CUBE__DESCRIBE_INSTANCE
#define CUBE__DESCRIBE_INSTANCE(name, id, ...) \
    CUBE__DESCRIPTION(name, id, __VA_ARGS__) \
    extern "C" __attribute__((global)) CUBE__BOUNDS(id##_units, id##_resident) void id##_gpu( \
        char *cube__state, CUBE__LOCAL uint4 *cube__memory, \
        cube__portable_head cube__head CUBE__PASS(_TAKE, id, __VA_ARGS__)) { \
        if constexpr (id##_built != 0) { \
            id##_arguments cube__block = {}; \
            CUBE__PASS(_PUT, id, __VA_ARGS__) \
            cube__begin_kernel<(id##_flags & CUBE__TILED) != 0, id##_x, id##_y, id##_z>( \
                cube__block, cube__state, cube__memory, cube__head); \
            id##_run(&cube__block); \
        } \
    }

#endif
