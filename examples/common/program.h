/* What the programs of the larger examples share. */
#ifndef EXAMPLES_PROGRAM_H
#define EXAMPLES_PROGRAM_H

#include <cube/kernels.h>
#include <errno.h>
#include <string.h>
#include <time.h>

#define INVALID(...) cube_fail(CUBE_ERROR_INVALID, __VA_ARGS__)

static inline cube_status failed_on(const char *path) {
    return INVALID("%s: %s", path, strerror(errno));
}

static inline cube_status out_of_memory(void) {
    return cube_fail(CUBE_ERROR_MEMORY, "the host is out of memory");
}

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline cube_status read_number(size_t *number, const char *what, const char *word,
                                      size_t least, size_t most) {
    *number = strtoull(word, NULL, 10);
    if (!*word || word[strspn(word, "0123456789")] || *number < least || *number > most)
        return INVALID("%s is '%s', but must be from %zu to %zu", what, word, least, most);
    return CUBE_OK;
}

static inline cube_status read_real(double *number, const char *what, const char *word) {
    char *end;
    *number = strtod(word, &end);
    if (!*word || *end || !(*number >= 0 && *number <= 1e6))
        return INVALID("%s is '%s', but must be from 0 to 1e6", what, word);
    return CUBE_OK;
}

/* Adds the values of an f32 tensor to a file, which the `first` call empties. */
static inline cube_status save_floats(cube_client *client, cube_tensor tensor, const char *path,
                                      bool first) {
    const size_t bytes = cube_elements(tensor) * sizeof(f32);
    void *host = malloc(bytes + 1);
    cube_status status = host ? cube_read(client, tensor, host, bytes) : out_of_memory();
    FILE *file = status == CUBE_OK ? fopen(path, first ? "wb" : "ab") : NULL;
    const bool written = file && fwrite(host, 1, bytes, file) == bytes;
    if (status == CUBE_OK && ((file && fclose(file) != 0) || !written))
        status = failed_on(path);
    free(host);
    return status;
}

#endif
