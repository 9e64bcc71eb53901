/* Defining a kernel: cube_kernel(name, parameters and attributes...) { body } */
#ifndef CUBE_KERNEL_H
#define CUBE_KERNEL_H

#include "detail/kernel/kernel.h"

/* Included by itself, this header also gives cube_launch. */
#ifndef CUBE_DEVICE_H
#include "launch.h"
#endif

#define cube_kernel(name, ...) CUBE__KERNEL(0, name, __VA_ARGS__)

/* A kernel whose body runs once for each cube, on tiles: see ops/tile.h. */
#define cube_tile_kernel(name, ...) CUBE__KERNEL(1, name, __VA_ARGS__)

/* Marks a helper: `cube_fn f32 twice(f32 x)`. It sees all that a kernel sees, and is inlined. */
#define cube_fn CUBE__USER_CODE

/* Marks a table at file scope, which kernels and host code read: `cube_constant i8 levels[] =
 * {...};`
 */
#define cube_constant CUBE__UNUSED CUBE__CONSTANT

/* A number. One of a narrow float type arrives as f32, unrounded. */
#define cube_scalar(Type, name) (_PLAIN, CUBE__SCALAR, cube_compute(Type), name)

/* A struct, which the launch wraps in cube_by_value. */
#define cube_value(Type, name) (_PLAIN, CUBE__BY_VALUE, Type, name)

/* cube_in(T, x) takes any contiguous tensor as one flat run, and cube_in(T, x, 2) any strided
 * tensor of rank 2. cube_in is read-only. cube_out may be read and written. */
#define cube_in(Element, ...) CUBE__VIEW_ITEM(read, Element, __VA_ARGS__, 0, ~)
#define cube_out(Element, ...) CUBE__VIEW_ITEM(mut, Element, __VA_ARGS__, 0, ~)
#define CUBE__VIEW_ITEM(access, Element, name, rank, ...) (_VIEW, access, Element, name, rank)

/* A cube_in of rank 2 to 5, which a tile kernel's fetches load with TMA where they can. */
#define cube_streamed(Element, name, rank) (_STREAMED, Element, name, rank)

/* How many stages a stream has: an attribute of a kernel, or an item of one cube_tile_stream. */
#define cube_stages(count) \
    (_ATTRIBUTE, (CUBE__STAGES, (count) > 0 ? (count) : CUBE__MOST_STAGES + 1))

/* cube_part(T, y, 16, 64) takes a cube_partition of that shape. The body sees its own block's slab
 * alone, as a mutable view, and cube_part_begin(y, axis) is where that begins in the tensor. */
#define cube_part(Element, name, ...) (_PART, Element, name, CUBE__COUNT(__VA_ARGS__), __VA_ARGS__)
#define cube_part_begin(name, axis) ((size_t)CUBE__SLAB_OF(name).begin[axis])

/* A helper's parameter for a part of that shape, which its callers give as cube_pass_part(name). */
#define cube_part_view(Element, name, ...) \
    CUBE__UNUSED CUBE__NAMED_VIEW(mut, Element, CUBE__COUNT(__VA_ARGS__)) name, \
        CUBE__SLAB_PARAMETERS(name, __VA_ARGS__)
#define cube_pass_part(name) name, CUBE__SLAB_OF(name), CUBE__SLAB_SHAPE_OF(name)

/* Fewer cubes than blocks: each runs the body for one block after another. The order runs down
 * `group` rows of blocks before it moves along axis 1. */
#define cube_persistent(group) (_ATTRIBUTE, (CUBE__GROUP, (group) > 0 ? (group) : 1))

/* How many neighbouring elements of a tile's row one unit holds. By default, 16 bytes' worth of the
 * kernel's narrowest view. */
#define cube_tile_lanes(count) (_ATTRIBUTE, (CUBE__LANES_GIVEN, count))

/* The one cube size that the kernel runs with. The compiler tunes for it. */
#define cube_units(...) (_ATTRIBUTE, CUBE__THREE(CUBE__UNITS, __VA_ARGS__, 1, 1, ~))

/* With cube_units: limit registers so that this many cubes fit on a multiprocessor at once. */
#define cube_resident(cubes) (_ATTRIBUTE, (CUBE__RESIDENT, cubes))

/* Groups the grid's cubes into clusters of this size, which needs CUBE_FEATURE_SM90. */
#define cube_cluster(...) (_ATTRIBUTE, CUBE__THREE(CUBE__CLUSTER, __VA_ARGS__, 1, 1, ~))

/* The kernel may start while the launch before it still runs: see cube_wait_for_earlier. */
#define cube_dependent (_ATTRIBUTE, (CUBE__FLAGS, CUBE__DEPENDENT))

/* Build the body only for targets with these cube_feature bits. */
#define cube_needs(features) (_ATTRIBUTE, (CUBE__NEEDS, features))

/* The widest SIMD to build the CPU's code for. Less compiles faster. */
#define cube_cpu_simd(level) (_ATTRIBUTE, (CUBE__SIMD_SPARED, CUBE_SIMD_AVX512 - (level)))
enum {
    CUBE_SIMD_PORTABLE = CUBE__BASELINE,
    CUBE_SIMD_AVX2 = CUBE__AVX2,
    CUBE_SIMD_AVX512 = CUBE__AVX512
};

/* In a generic file: leave this instance out when the constant condition holds. */
#define cube_skip_if(condition) (_ATTRIBUTE, (CUBE__FLAGS, (condition) ? CUBE__SKIPPED : 0))

/* Drop the checks on the kernel's arguments. */
#define cube_unchecked (_ATTRIBUTE, (CUBE__FLAGS, CUBE__UNCHECKED))

/* Make it a compile error if the optimiser leaves a bounds check in the kernel. */
#define cube_deny_checks (_ATTRIBUTE, (CUBE__FLAGS, CUBE__DENY_CHECKS))

#endif
