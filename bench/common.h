/* What the benchmarks and the table of operations share. */
#ifndef CUBE_BENCH_COMMON_H
#define CUBE_BENCH_COMMON_H

#include <cube/cube.h>

#ifdef __cplusplus
extern "C" {
#endif

extern cube_client *client;

double seconds(void);

void *address_of(cube_tensor tensor);

#ifdef __cplusplus
}
#endif

#endif
