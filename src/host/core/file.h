/* Opening a file whose kind is not yet known. */
#ifndef CUBE_HOST_CORE_FILE_H
#define CUBE_HOST_CORE_FILE_H

#include <stdio.h>

/* As fopen, but it does not wait for a FIFO's writer. */
FILE *cube__open_to_read(const char *path);

#endif
