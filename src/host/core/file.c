#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *cube__open_to_read(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!file && descriptor >= 0)
        (void)close(descriptor);
    return file;
}

char *cube__read_whole(const char *path, size_t *size) {
    struct stat facts;
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    const bool is_regular = fstat(file, &facts) == 0 && S_ISREG(facts.st_mode);
    char *bytes = is_regular ? malloc((size_t)facts.st_size + 1) : NULL;
    ssize_t more = 1;
    for (*size = 0; bytes && *size < (size_t)facts.st_size && more > 0;
         *size += (size_t)(more > 0 ? more : 0))
        more = read(file, bytes + *size, (size_t)facts.st_size - *size);
    const int error = is_regular ? errno : EISDIR;
    (void)close(file);
    if (bytes && more >= 0) {
        bytes[*size] = '\0';
        return bytes;
    }
    free(bytes);
    errno = error;
    return NULL;
}

bool cube__cache_path(char *path, const char *name) {
    const char *cache = secure_getenv("XDG_CACHE_HOME");
    const bool has_cache = cache && cache[0] == '/';
    const char *root = has_cache ? cache : secure_getenv("HOME");
    return root && root[0] == '/' &&
           snprintf(path, PATH_MAX, "%s%s/cube/%s", root, has_cache ? "" : "/.cache", name) <
               PATH_MAX;
}

void cube__make_folders(const char *path) {
    char folder[PATH_MAX];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        (void)mkdir(folder, S_IRWXU);
    }
}
