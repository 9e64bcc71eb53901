/* Modules for the CPU and the simulator, which are shared objects. A program that holds libcube
 * need not export it, so such an object reaches libcube through a table that loading fills in. */
#ifndef CUBE_HOST_MODULE_HOST_CODE_H
#define CUBE_HOST_MODULE_HOST_CODE_H

#include "module.h"

/* The lines of C that define that table, and a jump through it for each function. */
void cube__write_imports(FILE *to);

/* Whether the bytes begin as a shared object for this machine does. */
bool cube__is_host_code(const char *bytes, size_t size);

/* Opens the module's bytes, and makes its entries. */
cube_status cube__read_host_code(cube_module *module, size_t size);

#endif
