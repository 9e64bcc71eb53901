/* What cube_kernel expands to. For `cube_kernel(axpy, ...)`, with id standing for a private prefix:
 *
 *   enum { id_flags, ... }        the attributes
 *   struct id_arguments           what a launch passes
 *   id_run(arguments)             makes the views and calls the body, for one unit
 *   entry points                  for the GPU and the CPU, which call id_run
 *   id_instance                   the descriptor, which points to the instance before it
 *   cube_kernel_axpy              in the last instance only
 *   cube_axpy(...)                the head of the body, which the user's braces finish */
#ifndef CUBE_DETAIL_KERNEL_KERNEL_H
#define CUBE_DETAIL_KERNEL_KERNEL_H

#include "../../generic.h"
#include "../sync/async.h"
#include "../value/tuple.h"
#include "part.h"
#include "streamed.h"

#include CUBE__TARGET_GPU_ENTRY
#include CUBE__TARGET_HOST_ENTRY
#include CUBE__TARGET_POOL_NEED
#ifdef CUBE__EXPORT
#include CUBE__TARGET_EXPORT
#endif
#define CUBE__DESCRIBE_INSTANCE(name, id, ...)
#ifdef CUBE__COMPILED
#include CUBE__TARGET_COMPILED
#endif

/* `tiled` is 1 for a tile kernel, else 0. */
#define CUBE__KERNEL(tiled, name, ...) \
    CUBE__KERNEL_WITH_ID(tiled, name, CUBE__INSTANCE_ID(name, _NOW), __VA_ARGS__)
#define CUBE__KERNEL_WITH_ID(tiled, name, id, ...) CUBE__KERNEL_PARTS(tiled, name, id, __VA_ARGS__)
#define CUBE__KERNEL_PARTS(tiled, name, id, ...) \
    CUBE__JOIN_SECTION(name) \
    CUBE__SETTINGS(tiled, id, __VA_ARGS__) \
    CUBE__PASS(_TYPEDEF, id, __VA_ARGS__) \
    typedef struct id##_arguments { \
        cube__header cube__head; \
        CUBE__IF(tiled)(cube__allowance cube__allowed;, ) CUBE__PASS(_FIELD, id, __VA_ARGS__) \
    } id##_arguments; \
    CUBE__REQUIRE(sizeof(id##_arguments) <= \
                      (tiled ? CUBE__MAX_BLOCK_BYTES : CUBE__MAX_ARGUMENT_BYTES), \
                  "a kernel's parameters hold at most 4096 bytes"); \
    CUBE__BODY_HEAD(name, id, __VA_ARGS__); \
    CUBE__USER_CODE void id##_run(CUBE__UNUSED const id##_arguments *cube__block) { \
        CUBE__IF(tiled) \
        (CUBE__OPEN_POOL(cube__block->cube__allowed);, ) \
            CUBE__IF(tiled)(CUBE__FOR_EACH_BLOCK, CUBE__SECOND)( \
                id, CUBE__READABLE(cube_, name)(0, 0 CUBE__PASS(_UNPACK, id, __VA_ARGS__)), \
                __VA_ARGS__); \
    } \
    CUBE__GPU_ENTRY(name, id) \
    CUBE__DESCRIBE_INSTANCE(name, id, __VA_ARGS__) \
    CUBE__HOST_ENTRIES(id, !tiled CUBE__PASS(_COVERS, id, __VA_ARGS__)) \
    static const cube__parameter id##_parameters[] = {CUBE__PASS(_ROW, id, __VA_ARGS__) \
                                                          CUBE__ZERO}; \
    CUBE__IF(tiled) \
    (CUBE__POOL_PROBE, CUBE__DROP)(id) CUBE__DESCRIPTOR( \
        name, id, id##_flags, CUBE__IF(tiled)(CUBE__POOL_FIELDS, CUBE__NO_POOL_FIELDS), \
        id##_parameters, sizeof(id##_arguments), id##_needs, {id##_x, id##_y, id##_z}, \
        {id##_cluster_x, id##_cluster_y, id##_cluster_z}, id##_resident, id##_group, \
        CUBE__HOST_TABLE(id), CUBE__GPU_FINDER(id)); \
    CUBE__BODY_HEAD(name, id, __VA_ARGS__)

#define CUBE__BODY_HEAD(name, id, ...) \
    CUBE__USER_CODE void CUBE__READABLE(cube_, name)( \
        CUBE__UNUSED CUBE__ATTRIBUTES(id), \
        CUBE__UNUSED id##_arguments * cube__owner CUBE__PASS(_PARAMETER, id, __VA_ARGS__))

#define CUBE__SETTINGS(tiled, id, ...) \
    CUBE__REQUIRE(CUBE__SETTING(CUBE__STRANGERS, __VA_ARGS__) == 0, \
                  "a kernel's parameters are cube_scalar, cube_value, cube_in and cube_out"); \
    CUBE__REQUIRE(CUBE__SETTING(CUBE__PARAMETERS, __VA_ARGS__) <= CUBE__MAX_PARAMETERS, \
                  "a kernel has at most 24 parameters"); \
    enum { \
        id##_flags = \
            CUBE__BITS_SET(CUBE__FLAGS, __VA_ARGS__) | tiled * (CUBE__TILED | CUBE__POOLED), \
        id##_simd = CUBE__AVX512 - CUBE__SETTING(CUBE__SIMD_SPARED, __VA_ARGS__), \
        id##_stages = CUBE__SETTING(CUBE__STAGES, __VA_ARGS__), \
        id##_group = CUBE__SETTING(CUBE__GROUP, __VA_ARGS__), \
        id##_lanes = CUBE__IF(tiled)(CUBE__TILE_LANES, 0 CUBE__DROP)(__VA_ARGS__), \
        id##_cluster_x = CUBE__SETTING(CUBE__CLUSTER, __VA_ARGS__), \
        id##_cluster_y = CUBE__SETTING(CUBE__CLUSTER + 1, __VA_ARGS__), \
        id##_cluster_z = CUBE__SETTING(CUBE__CLUSTER + 2, __VA_ARGS__), \
        id##_cluster = id##_cluster_x * id##_cluster_y * id##_cluster_z, \
        id##_needs = \
            CUBE__BITS_SET(CUBE__NEEDS, __VA_ARGS__) | (id##_cluster > 1 ? CUBE_FEATURE_SM90 : 0), \
        id##_resident = CUBE__SETTING(CUBE__RESIDENT, __VA_ARGS__), \
        id##_x = CUBE__SETTING(CUBE__UNITS, __VA_ARGS__) ?: tiled * 128, \
        id##_y = CUBE__SETTING(CUBE__UNITS + 1, __VA_ARGS__) ?: tiled, \
        id##_z = CUBE__SETTING(CUBE__UNITS + 2, __VA_ARGS__) ?: tiled, \
        id##_units = id##_x * id##_y * id##_z, \
        id##_built = !(id##_flags & CUBE__SKIPPED) && \
                     !(id##_needs & ~(CUBE__TARGET_FEATURES | CUBE__USUAL_FEATURES)) \
    }; \
    CUBE__REQUIRE(id##_units <= 1024 && id##_z <= 64, \
                  "cube_units is at most 1024 in all, and 64 on z"); \
    CUBE__REQUIRE(id##_cluster <= CUBE__MAX_CLUSTER && !id##_cluster == !id##_cluster_x, \
                  "cube_cluster is from 1 to 8 cubes in all"); \
    CUBE__REQUIRE(!tiled || (id##_x % CUBE__PLANE == 0 && (int)id##_units == id##_x), \
                  "a tile kernel's cube_units is one multiple of 32"); \
    CUBE__REQUIRE(id##_lanes <= 16 && !(id##_lanes & (id##_lanes - 1)), \
                  "cube_tile_lanes is 1, 2, 4, 8 or 16"); \
    CUBE__REQUIRE(CUBE__SETTING(CUBE__PARTS, __VA_ARGS__) ? tiled : !id##_group, \
                  "a cube_part needs a cube_tile_kernel, and cube_persistent needs a cube_part");

/* As many lanes as make 16 bytes of the narrowest view, but 8 for bytes beside anything wider. */
#define CUBE__TILE_LANES(...) \
    (CUBE__SETTING(CUBE__LANES_GIVEN, __VA_ARGS__) \
         ?: CUBE__LANES_FOR(CUBE__SETTING(CUBE__VIEWS_OF + 1, __VA_ARGS__), \
                            CUBE__SETTING(CUBE__VIEWS_OF + 2, __VA_ARGS__), \
                            CUBE__SETTING(CUBE__VIEWS_OF + 4, __VA_ARGS__), \
                            CUBE__SETTING(CUBE__VIEWS_OF + 8, __VA_ARGS__)))
#define CUBE__LANES_FOR(ones, twos, fours, eights) \
    (ones && !twos && !fours && !eights ? 16 : ones || twos ? 8 : fours || !eights ? 4 : 2)

/* The fields after the constants are given. In the last instance it also defines the kernel. */
#define CUBE__NO_POOL_FIELDS(id) {NULL}, NULL
#define CUBE__DESCRIPTOR(name, id, flags, pool_fields, ...) \
    CUBE__UNUSED static const struct cube_kernel id##_instance = { \
        CUBE__ABI_VERSION, \
        (flags) | (CUBE__SIMULATING ? CUBE__SIMULATED : 0), \
        #name, \
        CUBE__PREVIOUS_INSTANCE(name), \
        {CUBE__T_NUMBER, CUBE__U_NUMBER}, \
        CUBE__CONSTANT_COUNT, \
        {CUBE__CONSTANTS}, \
        __VA_ARGS__, \
        {sizeof(cube__extension), {CUBE__CONSTANT_NAMES}, pool_fields(id)}}; \
    CUBE__DECLARE_KERNEL(name); \
    CUBE__IF(CUBE__LAST_INSTANCE)(CUBE__PUBLISH, CUBE__DROP)(name, id)CUBE__SEMICOLON

#define CUBE__PUBLISH(name, id) \
    CUBE__EXTERN_DEFINITION const struct cube_kernel *const cube_kernel_##name = &id##_instance; \
    CUBE__EXTERN_DEFINITION const struct cube_kernel *const cube__own_##name = &id##_instance; \
    CUBE__ANNOUNCE(id)

/* What cube_skip expands to: a link in the chain of instances, with no code. */
#define CUBE__SKIP(name) CUBE__SKIP_WITH_ID(name, CUBE__INSTANCE_ID(name, _NOW))
#define CUBE__SKIP_WITH_ID(name, id) \
    CUBE__JOIN_SECTION(name) \
    CUBE__DESCRIPTOR(name, id, CUBE__SKIPPED, CUBE__NO_POOL_FIELDS, NULL, 0, 0, {0}, {0}, 0, 0, \
                     {0}, NULL)

#endif
