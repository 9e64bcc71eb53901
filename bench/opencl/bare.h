/* An axpy of one cube on the first OpenCL device, launched with no help from cube. */
#ifndef CUBE_BENCH_OPENCL_BARE_H
#define CUBE_BENCH_OPENCL_BARE_H

#include <cube/status.h>

enum { BARE_UNITS = 256 };

cube_status prepare_bare(void);
cube_status launch_bare(void);
cube_status wait_for_bare(void);

#endif
