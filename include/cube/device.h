/* All that a kernel needs, with no libc and no host API. */
#ifndef CUBE_DEVICE_H
#define CUBE_DEVICE_H

/* For a system header, gcc reports a mistake inside a macro on the line that uses the macro. */
#ifndef CUBE__LINT
#pragma GCC system_header
#endif

#include "comptime.h"
#include "context.h"
#include "debug.h"
#include "enum.h"
#include "generic.h"
#include "kernel.h"
#include "match.h"
#include "position.h"
#include "shared.h"
#include "tuple.h"
#include "view.h"

#include "ops/async_copy.h"
#include "ops/atomic.h"
#include "ops/barrier.h"
#include "ops/block.h"
#include "ops/cast.h"
#include "ops/cluster.h"
#include "ops/group_mma.h"
#include "ops/integer.h"
#include "ops/math.h"
#include "ops/pipeline.h"
#include "ops/plane.h"
#include "ops/random.h"
#include "ops/sync.h"
#include "ops/tile.h"
#include "ops/tile_atomic.h"
#include "ops/tile_fold.h"
#include "ops/tile_index.h"
#include "ops/tile_mma.h"
#include "ops/tile_shape.h"
#include "ops/tile_sort.h"
#include "ops/tile_stream.h"
#include "ops/vector.h"

#endif
