#include "quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return (size_t)length < sizeof path ? fopen(path, "re") : NULL;
}

/* The first or the second number in a file. "max", or a missing file, gives 0. */
static long long read_number(const char *folder, const char *name, bool second) {
    char line[64] = "", *rest;
    FILE *file = open_in(folder, name);
    if (!file)
        return 0;
    const bool read = fgets(line, sizeof line, file) != NULL;
    (void)fclose(file);
    const long long first = strtoll(read ? line : "", &rest, 10);
    return second ? strtoll(rest, NULL, 10) : first;
}

static uint64_t quota_in(const char *folder, bool version_2) {
    const long long quota = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", false);
    if (quota <= 0)
        return UINT64_MAX;
    const long long period =
        read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);
    return period > 0 ? (uint64_t)((quota - 1) / period + 1) : UINT64_MAX;
}

/* Each group above the process's limits it too. And a container may have its own group mounted as
 * the top one, with nothing at the path that it is told. */
static uint64_t least_above(const char *root, const char *group, bool version_2) {
    char folder[PATH_MAX];
    uint64_t least = UINT64_MAX;
    const int length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s/", root,
                                version_2 ? "" : "/cpu", group);
    if ((size_t)length >= sizeof folder)
        return least;
    char *const top = folder + length - strlen(group) - 1;
    for (char *slash; (slash = strrchr(top, '/'));) {
        *slash = '\0';
        const uint64_t quota = quota_in(folder, version_2);
        least = quota < least ? quota : least;
    }
    return least;
}

static bool names_the_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* A line is "number:controllers:group". Version 2 has no controllers. */
uint64_t cube__cpu_quota(const char *root) {
    char line[PATH_MAX];
    uint64_t least = UINT64_MAX;
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return least;
    while (fgets(line, sizeof line, file)) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        (void)strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        const bool version_2 = group && !*controllers;
        if (!group || !(version_2 || names_the_cpu(controllers)))
            continue;
        const uint64_t quota = least_above(root, group, version_2);
        least = quota < least ? quota : least;
    }
    (void)fclose(file);
    return least;
}
