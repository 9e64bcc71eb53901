/* The share of the CPU that the process's control groups allow it, as in a container. */
#ifndef CUBE_HOST_BACKEND_CPU_QUOTA_H
#define CUBE_HOST_BACKEND_CPU_QUOTA_H

#include <stdint.h>

/* In cores, rounded up, or UINT64_MAX for no limit. /proc and /sys lie under `root`. */
uint64_t cube__cpu_quota(const char *root);

#endif
