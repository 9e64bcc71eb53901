#include "environment.h"

#include <errno.h>
#include <string.h>

cube_status cube__read_setting(const char *variable, uint64_t low, uint64_t high, uint64_t *value) {
    const char *given = getenv(variable);
    if (!given || !*given)
        return CUBE_OK;
    errno = 0;
    *value = strtoull(given, NULL, 10);
    if (!given[strspn(given, "0123456789")] && !errno && *value >= low && *value <= high)
        return CUBE_OK;
    if (low == 0 && high == 1)
        return FAIL(CUBE_ERROR_INVALID, "%s is \"%.40s\", but must be 0 or 1", variable, given);
    return FAIL(CUBE_ERROR_INVALID, "%s is \"%.40s\", but must be a number from %llu to %llu",
                variable, given, (unsigned long long)low, (unsigned long long)high);
}
