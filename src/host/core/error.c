#include "error.h"

#include <stdarg.h>
#include <string.h>

enum { SENTENCE_BYTES = 1536 };

static _Thread_local char sentence[SENTENCE_BYTES];

const char *cube_last_error(void) {
    return sentence;
}

cube_status cube_fail(cube_status status, const char *format, ...) {
    char fresh[SENTENCE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(sentence, fresh, strlen(fresh) + 1);
    return status;
}

cube_status cube__within(const char *context, cube_status status) {
    if (status != CUBE_OK)
        cube__say("%s: %s", context, sentence);
    return status;
}

void cube__append(text *to, const char *format, ...) {
    const size_t used = strlen(to->chars);
    va_list arguments;
    va_start(arguments, format);
    const int wanted = vsnprintf(to->chars + used, sizeof to->chars - used, format, arguments);
    va_end(arguments);
    if ((size_t)wanted >= sizeof to->chars - used)
        memcpy(to->chars + sizeof to->chars - sizeof "...", "...", sizeof "...");
}

text cube__sizes_text(const size_t *sizes, size_t count) {
    text list = {"["};
    for (size_t i = 0; i < count; i++)
        cube__append(&list, "%s%lld", i ? ", " : "", (long long)sizes[i]);
    cube__append(&list, "]");
    return list;
}

const char *cube_status_name(cube_status status) {
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(CUBE_OK),
        NAME(CUBE_PENDING),
        NAME(CUBE_ERROR_INVALID),
        NAME(CUBE_ERROR_NO_DEVICE),
        NAME(CUBE_ERROR_MEMORY),
        NAME(CUBE_ERROR_LIMIT),
        NAME(CUBE_ERROR_UNSUPPORTED),
        NAME(CUBE_ERROR_FAULT),
        NAME(CUBE_ERROR_DEVICE),
        NAME(CUBE_ERROR_DEVICE_LOST),
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown";
}

const char *cube_version(void) {
    return CUBE_VERSION;
}
