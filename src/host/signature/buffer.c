#include "buffer.h"

#include <stdarg.h>
#include <string.h>

#include "../core/error.h"

/* Makes room for this many more bytes and a terminator. */
static bool reserve(buffer *to, size_t count) {
    if (to->failed)
        return false;
    if (to->length + count < to->capacity)
        return true;
    const size_t capacity = 2 * (to->length + count) + 64;
    char *bytes = realloc(to->bytes, capacity);
    if (!bytes) {
        to->failed = true;
        return false;
    }
    to->bytes = bytes;
    to->capacity = capacity;
    return true;
}

void cube__put_bytes(buffer *to, const char *bytes, size_t count) {
    if (!reserve(to, count))
        return;
    memcpy(to->bytes + to->length, bytes, count);
    to->length += count;
    to->bytes[to->length] = '\0';
}

void cube__put(buffer *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t count = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!reserve(to, count))
        return;
    va_start(arguments, format);
    (void)vsnprintf(to->bytes + to->length, count + 1, format, arguments);
    va_end(arguments);
    to->length += count;
}

cube_status cube__finish_text(char **result, buffer *from, cube_status status) {
    if (status == CUBE_OK && from->failed)
        status = FAIL(CUBE_ERROR_MEMORY, "there is no memory for the text of a signature");
    if (status == CUBE_OK)
        *result = from->bytes;
    else
        free(from->bytes);
    return status;
}
