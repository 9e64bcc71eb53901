#include "file.h"

#include <fcntl.h>
#include <unistd.h>

FILE *cube__open_to_read(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!file && descriptor >= 0)
        (void)close(descriptor);
    return file;
}
