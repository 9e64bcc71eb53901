/* Grids, and launching a kernel. */
#ifndef CUBE_LAUNCH_H
#define CUBE_LAUNCH_H

#include "detail/abi/argument.h"

CUBE__BEGIN_C

typedef struct cube_kernel cube_kernel;

typedef struct cube_xyz {
    size_t x, y, z;
} cube_xyz;

typedef struct cube_grid {
    uint64_t cube__kind;
    cube_xyz cubes;
    cube_xyz units;
    uint64_t reserved;
} cube_grid;

CUBE__REQUIRE(sizeof(cube_grid) == 64, "cube_grid has one size in C and C++");

/* One to three extents. Missing ones are 1. */
#define cube_xyz(...) CUBE__XYZ(__VA_ARGS__, 1, 1, ~)
#define CUBE__XYZ(x, y, z, ...) cube__xyz((size_t)(x), (size_t)(y), (size_t)(z))

/* A grid of cubes, each a grid of units. */
#define cube_grid(cubes, units) cube__grid(CUBE__GRID_GIVEN, cubes, units)

/* At least `count` units along x, in whole planes. The kernel's cube_units sets the cube's size. */
#define cube_over(count) cube__grid(CUBE__GRID_OVER, cube_xyz(count), cube_xyz(0))

/* Declares a kernel that another file defines. */
#define cube_extern(name) CUBE__DECLARE_KERNEL(name)

/* The kernel as a value of type `const cube_kernel *`. */
#define cube_kernel_ref(name) CUBE__CAT(cube_kernel_, name)

/* cube_launch(client, name, grid, arguments...) checks the arguments, picks the instance that fits
 * the tensors' dtypes, and queues it. cube_launch_ref takes the kernel as a value. */
#define cube_launch(client, name, ...) cube_launch_ref(client, CUBE__NEAREST(name), __VA_ARGS__)
#define cube_launch_ref(client, kernel, ...) \
    CUBE__LAUNCH(client, kernel, CUBE__FIRST(__VA_ARGS__), CUBE__REST(__VA_ARGS__))

/* Passes a variable for a cube_value parameter. */
#define cube_by_value(...) CUBE__BY_VALUE_OF(__VA_ARGS__)

/* These may follow the arguments. cube_types(f16, f32) and cube_config(64, 64) pick an instance,
 * and cube_shared_bytes sizes the kernel's cube_shared_dynamic. */
#define cube_types(...) \
    cube__list(CUBE__ARGUMENT_TYPES, \
               cube_shape(CUBE__REST(~CUBE__EACH(CUBE__AS_DTYPE, ~, __VA_ARGS__))))
#define cube_config(...) cube__list(CUBE__ARGUMENT_CONFIG, cube_shape(__VA_ARGS__))
#define cube_shared_bytes(bytes) cube__list(CUBE__ARGUMENT_SHARED, cube_shape(bytes))

/* One boxed argument, for a caller that builds the list at run time. */
#define cube_box(...) \
    __extension__({ \
        cube_argument cube__box_made; \
        CUBE__BOX(&cube__box_made, __VA_ARGS__) \
        cube__box_made; \
    })
CUBE__API cube_status cube_launch_boxed(cube_client *client, const cube_kernel *kernel,
                                        cube_grid grid, const cube_argument *arguments,
                                        size_t count);

/* Until the thread's next such call, profiles show its launches and replays under this name, in
 * place of the kernel's. NULL ends that. It returns the name before, so that calls nest. The string
 * must last while it is the thread's name, and no longer: a profile keeps a copy. */
CUBE__API const char *cube_name_launches(const char *name);

/* A shared library's own kernel comes before one of that name that was loaded earlier. */
#define CUBE__NEAREST(name) cube__nearest(&CUBE__CAT(cube__own_, name), cube_kernel_ref(name))
static inline const cube_kernel *cube__nearest(const cube_kernel *const *own,
                                               const cube_kernel *global) {
    return own ? *own : global;
}

/* The array ends with a spare element, since C has no empty arrays. */
#define CUBE__LAUNCH(client, kernel, grid, ...) \
    CUBE__VALUE(({ \
        cube_argument cube__arguments[CUBE__COUNT(__VA_ARGS__) + 1]; \
        cube__arguments[0].kind = 0; \
        CUBE__EACH(CUBE__BOX_ITEM, ~, __VA_ARGS__) \
        cube_launch_boxed(client, kernel, grid, cube__arguments, CUBE__COUNT(__VA_ARGS__)); \
    }))
#define CUBE__BOX_ITEM(c, index, value) CUBE__BOX(&cube__arguments[index], value)

enum { CUBE__GRID_GIVEN, CUBE__GRID_OVER, CUBE__GRID_BLOCKS, CUBE__GRID_INFERRED };

static inline cube_xyz cube__xyz(size_t x, size_t y, size_t z) {
    const cube_xyz extents = {x, y, z};
    return extents;
}

static inline cube_grid cube__grid(uint64_t kind, cube_xyz cubes, cube_xyz units) {
    const cube_grid grid = {kind, cubes, units, 0};
    return grid;
}

CUBE__END_C

#endif
