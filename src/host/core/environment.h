/* Settings from the environment. */
#ifndef CUBE_HOST_CORE_ENVIRONMENT_H
#define CUBE_HOST_CORE_ENVIRONMENT_H

#include "error.h"

/* Reads a whole number, leaving *value alone if the variable is unset. */
cube_status cube__read_setting(const char *variable, uint64_t low, uint64_t high, uint64_t *value);

#endif
