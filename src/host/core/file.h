/* Opening a file whose kind is not yet known. */
#ifndef CUBE_HOST_CORE_FILE_H
#define CUBE_HOST_CORE_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* As fopen, but it does not wait for a FIFO's writer. */
FILE *cube__open_to_read(const char *path);

/* A new buffer with all of a regular file and a zero after it, or NULL with errno set. */
char *cube__read_whole(const char *path, size_t *size);

/* $XDG_CACHE_HOME/cube/NAME or ~/.cache/cube/NAME, in PATH_MAX bytes. False if there is none. */
bool cube__cache_path(char *path, const char *name);

/* Makes each missing folder before the last slash, for the user alone. */
void cube__make_folders(const char *path);

#endif
