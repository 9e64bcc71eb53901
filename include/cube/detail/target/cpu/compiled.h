/* How cube_compile builds a file for the CPU or the simulator: as a shared object that lists its
 * kernels. src/host/module/host_code.h has the rest. */
#ifndef CUBE_DETAIL_TARGET_CPU_COMPILED_H
#define CUBE_DETAIL_TARGET_CPU_COMPILED_H

#include "../../abi/listing.h"

#endif
