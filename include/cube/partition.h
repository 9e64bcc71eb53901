/* Partitions: outputs that a launch cuts into blocks, one for each cube of a tile kernel. */
#ifndef CUBE_PARTITION_H
#define CUBE_PARTITION_H

#include "launch.h"

/* The argument for a cube_part of this shape. The launch grid must be the block grid, which has
 * ceil(extent / slab's extent) blocks on each axis. */
#define cube_partition(tensor, shape) cube__partition(CUBE__ARGUMENT_PARTITION, tensor, shape)

/* The same, but the grid may be smaller on each axis. Blocks outside it keep their contents. */
#define cube_partition_prefix(tensor, shape) cube__partition(CUBE__ARGUMENT_PREFIX, tensor, shape)

/* Grids of cubes that have the kernel's cube_units: the partitions' block grid, or a given one. A
 * persistent kernel infers enough cubes to fill the device, or takes any number on x. */
#define cube_infer() cube__grid(CUBE__GRID_INFERRED, cube_xyz(0), cube_xyz(0))
#define cube_blocks(...) cube__grid(CUBE__GRID_BLOCKS, cube_xyz(__VA_ARGS__), cube_xyz(0))

static inline cube_argument cube__partition(uint64_t kind, cube_tensor tensor, cube_shape slab) {
    cube_argument box;
    box.kind = kind;
    box.as.partition.tensor = tensor;
    box.as.partition.slab = slab;
    return box;
}

#endif
